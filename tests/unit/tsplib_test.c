#include "core/formats/tsplib.h"

#include "core/base/file.h"
#include "core/base/macros.h"
#include "core/problem/tour.h"
#include "tests/unit/test.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POINTS "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
#define TRIANGLE POINTS "1 0 0\n2 3 0\n3 3 4\n"
#define MATRIX(n, layout)                                                                          \
    "DIMENSION: " n "\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: " layout                    \
    "\nEDGE_WEIGHT_SECTION\n"

// From a copy without the NUL, so that a sanitizer sees a read past the end.
static bool read_text(const char *text, size_t size, struct arena *arena, struct instance *instance,
                      struct error *error) {
    char *copy = memcpy(ARENA_NEW(arena, char, size), text, size);
    struct tsplib file = {0};
    const struct reading reading = {.max_stops = 100000, .arena = arena};
    bool ok = tsplib_read(copy, size, &reading, &file, error);
    *instance = file.instance;
    return ok;
}

static struct instance read_well(const char *text, struct arena *arena) {
    struct instance instance;
    struct error error;
    assert_ok(read_text(text, strlen(text), arena, &instance, &error), &error);
    return instance;
}

TEST(files_as_people_save_them_give_the_same_points) {
    static const char *const texts[] = {
        TRIANGLE,
        "\xef\xbb\xbf" TRIANGLE " EOF\n\n\n1 2 3",
        "DIMENSION:3\r\nEDGE_WEIGHT_TYPE : EUC_2D \r\nNODE_COORD_SECTION \r\n1 0 0\r\n2 3 0\r\n3 3 "
        "4",
        "dimension 3\redge_weight_type: euc_2d\rnode_coord_section:\r1 0 0\r\r2 3 0\r3 3 4\r\x1a",
        "COMMENT: EOF\nCOMMENT: caf\xe9\nTYPE: TSP (someone)\nEDGE_WEIGHT_FORMAT: FUNCTION\n" POINTS
        "003\t3e0\t+.4E1\n01 -0.0 0\n2 3. 0\nDEPOT_SECTION\n1\n-1\n",
    };
    for (int i = 0; i < COUNT(texts); i++) {
        struct arena arena = {0};
        struct instance instance = read_well(texts[i], &arena);
        assert_int_equal(instance.n, 3);
        for (int stop = 0; stop < 3; stop++)
            assert_near(instance_cost(&instance, stop, (stop + 1) % 3), 3 + stop, 0);
        arena_free(&arena);
    }
}

TEST(every_layout_gives_the_same_matrix) {
    static const char *const texts[] = {
        MATRIX("4", "FULL_MATRIX") "-1 1 2 3 1 9999 4 5 2 4\n0 6 3 5 6 1e8",
        MATRIX("4", "UPPER_ROW") "1 2 3 4 5 6",
        MATRIX("4", "LOWER_COL") "1 2 3 4 5 6",
        MATRIX("4", "LOWER_ROW") "1 2 4 3 5 6",
        MATRIX("4", "UPPER_COL") "1 2 4 3 5 6",
        MATRIX("4", "UPPER_DIAG_ROW") "0 1 2 3 0 4 5 0 6 0",
        MATRIX("4", "LOWER_DIAG_COL") "0 1 2 3 0 4 5 0 6 0",
        MATRIX("4", "LOWER_DIAG_ROW") "0 1 0 2 4 0 3 5 6 0",
        MATRIX("4", "UPPER_DIAG_COL") "0 1 0 2 4 0 3 5 6 0\nDISPLAY_DATA_SECTION\n1 5 5\n",
    };
    static const double expected[] = {0, 1, 2, 3, 1, 0, 4, 5, 2, 4, 0, 6, 3, 5, 6, 0};
    for (int i = 0; i < COUNT(texts); i++) {
        struct arena arena = {0};
        assert_memory_equal(read_well(texts[i], &arena).matrix, expected, sizeof expected);
        arena_free(&arena);
    }
}

TEST(one_way_costs_and_fixed_edges_keep_their_direction) {
    struct arena arena = {0};
    struct instance instance =
        read_well(MATRIX("2", "FULL_MATRIX") "0 7 9 0\nFIXED_EDGES_SECTION\n2 1\n-1\nEOF", &arena);
    assert_near(instance_cost(&instance, 0, 1), 7, 0);
    assert_near(instance_cost(&instance, 1, 0), 9, 0);
    assert_int_equal(instance.fixed_count, 1);
    assert_int_equal(instance.fixed[0].from, 1);
    assert_int_equal(instance.fixed[0].to, 0);
    arena_free(&arena);
}

TEST(faults_are_named_with_their_line) {
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"NAME: x", "has no DIMENSION"},
        {"DIMENSION: 3\n", "has no EDGE_WEIGHT_TYPE"},
        {"DIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO", "has no NODE_COORD_SECTION"},
        {"\nTYPE: SOP", "line 2: TYPE is \"SOP\""},
        {"DIMENSION: 2.5", "line 1: DIMENSION is 2.5"},
        {"EDGE_WEIGHT_TYPE: SPECIAL", "\"SPECIAL\""},
        {"NODE_COORD_SECTION\n1 0 0", "DIMENSION must come before"},
        {TRIANGLE "DIMENSION: 4", "line 7: DIMENSION is given twice"},
        {TRIANGLE "FIXED_EDGES_SECTION\n1 2\nFIXED_EDGES\n", "FIXED_EDGES is given twice"},
        {TRIANGLE "4 1 1\n", "line 7: NODE_COORD_SECTION goes on past"},
        {POINTS "1 0 0\n2 3 0\nEOF\n", "line 6: DIMENSION is 3, but the nodes end after 2"},
        {POINTS "1 0 0\r\n1 3 0\r\n3 3 4", "line 5: node 1 is listed twice"},
        {POINTS "0 0 0\n1 3 0\n2 3 4", "line 4: there is no node 0"},
        {POINTS "1 0 0\n2 3\n3 3 4", "line 5: expected a node number and two"},
        {POINTS "1 0 0 0\n2 3 0 0\n3 3 4 0", "EUC_2D takes 2 coordinates, but the nodes have 3"},
        {POINTS "1 0 0\n2 3,5 0\n3 3 4", "line 5: expected a coordinate, found \"3,5\": use"},
        {POINTS "1 0 0\n2 nan 0\n3 3 4", "found \"nan\""},
        {POINTS "1 0 0\n2 \xff 0\n3 3 4", "found \"?\""},
        {POINTS "1 0 0\n2 1e101 0\n3 3 4", "past the limit of 1e+100"},
        {TRIANGLE "FIXED_EDGES_SECTION\n2 2\n-1", "line 8: the fixed edge joins node 2 to itself"},
        {MATRIX("2", "FULL_MATRIX") "0 -1 1 0", "from node 1 to 2 is -1"},
        {MATRIX("1000", "FULL_MATRIX") "0 1 1 0", "calls for 1000000 numbers"},
        {MATRIX("2", "FUNCTION") "0 1 1 0", "must give the layout"},
    };
    struct arena arena = {0};
    struct instance instance;
    struct error error;
    for (int i = 0; i < COUNT(cases); i++) {
        assert_false(read_text(cases[i][0], strlen(cases[i][0]), &arena, &instance, &error));
        assert_error(&error, ERROR_INVALID, cases[i][1]);
    }
    assert_false(read_text("\xff\xfeN\0A\0", 6, &arena, &instance, &error));
    assert_error(&error, ERROR_INVALID, "UTF-16");
    assert_false(read_text("DIMENSION: 1e12", 15, &arena, &instance, &error));
    assert_error(&error, ERROR_LIMIT, "limit of 100000;");
    arena_free(&arena);
}

TEST(a_file_that_is_cut_off_is_refused) {
    static const char text[] = MATRIX("3", "UPPER_ROW") "1 2 3";
    struct arena arena = {0};
    struct instance instance;
    struct error error;
    for (size_t size = 0; size < sizeof text; size++)
        assert_int_equal(read_text(text, size, &arena, &instance, &error), size == strlen(text));
    arena_free(&arena);
}

TEST(a_tour_has_each_node_once) {
    static const char *const cases[][2] = {
        {"NAME: x\r\nTOUR_SECTION\r\n2 3\r\n1\r\n-1\r\nEOF", NULL},
        {"TOUR_SECTION 2 3 1", NULL},
        {"2 3 1", "no TOUR_SECTION"},
        {"TOUR_SECTION\n2 3 -1", "line 2: the tour ends after 2 of 3"},
        {"TOUR_SECTION\n2 3 3", "visits node 3 twice"},
        {"TOUR_SECTION\n2 3 4", "there is no node 4"},
        {"TOUR_SECTION\n2 3 1 2", "goes on after its 3 nodes"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct arena arena = {0};
        struct error error = {0};
        int *tour = tsplib_read_tour(cases[i][0], strlen(cases[i][0]), 3, &arena, &error);
        assert_int_equal(tour == NULL, cases[i][1] != NULL);
        if (tour)
            assert_memory_equal(tour, ((int[]){1, 2, 0}), 3 * sizeof *tour);
        else
            assert_error(&error, ERROR_INVALID, cases[i][1]);
        arena_free(&arena);
    }
}

static char *load(const char *folder, const char *name, const char *suffix, struct arena *arena,
                  size_t *size) {
    char path[PATH_MAX];
    struct error error;
    snprintf(path, sizeof path, SHARED_DATA "/data/%s/%s%s", folder, name, suffix);
    return file_read(path, INT_MAX, arena, size, &error);
}

// Returns whether the instance has a published tour.
static bool check_published(const char *folder, const char *name, const char *suffix, long n,
                            double optimum) {
    struct arena arena = {0};
    struct instance instance;
    struct error error;
    size_t size = 0;
    const char *text = load(folder, name, suffix, &arena, &size);
    assert_non_null(text);
    assert_ok(read_text(text, size, &arena, &instance, &error), &error);
    assert_int_equal(instance.n, n);
    text = load(folder, name, ".opt.tour", &arena, &size);
    bool has_tour = text != NULL;
    if (has_tour) {
        const int *tour = tsplib_read_tour(text, size, instance.n, &arena, &error);
        assert_ok(tour != NULL, &error);
        assert_near(tour_length(&instance, tour), optimum, 0);
    }
    arena_free(&arena);
    return has_tour;
}

static void check_library(const char *folder, const char *suffix, int files, int tours) {
    struct arena arena = {0};
    size_t size = 0;
    char *rows = load(folder, "optima", ".csv", &arena, &size);
    strsep(&rows, "\n");
    for (; rows && *rows; files--) {
        char *fields[4];
        for (int i = 0; i < 4; i++)
            fields[i] = strsep(&rows, ",\n");
        tours -= check_published(folder, fields[0], suffix, strtol(fields[1], NULL, 10),
                                 strtod(fields[3], NULL));
    }
    assert_int_equal(files, 0);
    assert_int_equal(tours, 0);
    arena_free(&arena);
}

TEST(the_library_loads_and_its_tours_have_their_published_lengths) {
    skip_without(SHARED_DATA "/data/tsplib/optima.csv");
    check_library("tsplib", ".tsp", 111, 33);
    check_library("atsplib", ".atsp", 19, 0);
    check_published("matrices", "ORTEC-VRPTW-ASYM-ef7dad5e-d1-n200-k12", ".txt", 201, 0);
    check_published("matrices", "ORTEC-VRPTW-ASYM-1bc16246-d1-n503-k43", ".txt", 504, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_give_the_same_points),
        cmocka_unit_test(every_layout_gives_the_same_matrix),
        cmocka_unit_test(one_way_costs_and_fixed_edges_keep_their_direction),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(a_file_that_is_cut_off_is_refused),
        cmocka_unit_test(a_tour_has_each_node_once),
        cmocka_unit_test(the_library_loads_and_its_tours_have_their_published_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
