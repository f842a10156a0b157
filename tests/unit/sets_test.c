#include "core/formats/sets.h"

#include "core/base/macros.h"
#include "core/problem/distributions.h"
#include "core/problem/tour.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <string.h>

static struct scanner open_text(const char *text) {
    struct scanner scanner;
    struct error error;
    assert_ok(scanner_open(&scanner, text, strlen(text), &error), &error);
    return scanner;
}

TEST(lines_hold_points_or_matrices) {
    struct scanner scanner = open_text("\xef\xbb\xbf"
                                       "0 0 3e0 0  3 4 output 1 3 2 1 \r\n\r\n"
                                       "9  1  2  4 9 8 16 32 9 output 1 3 2 1\n"
                                       "0 0 0 5");
    struct arena arena = {0};
    struct set_entry entry;
    struct error error;
    for (int line = 0; line < 2; line++) {
        assert_ok(set_read(&scanner, 3, &arena, &entry, &error), &error);
        assert_near(tour_length(&entry.instance, entry.tour), line ? 2 + 32 + 4 : 12, 0);
    }
    assert_ok(set_read(&scanner, 3, &arena, &entry, &error), &error);
    assert_null(entry.tour);
    assert_near(instance_cost(&entry.instance, 0, 1), 5, 0);
    assert_false(scanner_in_text(&scanner));
    arena_free(&arena);
}

TEST(faults_are_named_with_their_line) {
    static const char *const cases[][2] = {
        {"\n0 0 1", "line 2: expected pairs of coordinates"},
        {"0 0 1 1 :", "found 5 words"},
        {"0 0 1 1 output", "no closed tour"},
        {"0 0 1 1 2 2 output 1 2 3", "but there are 6 numbers"},
        {"0 0 1 1 2 2 output 1 2 3 2", "does not end with its first node"},
        {"0 0 1 1 2 2 output 0 1 2 0", "there is no node 0"},
        {"0 0 x 1 2 2 output 1 2 3 1", "found \"x\""},
        {"0 1 1 1 0 -1 1 1 0 output 1 2 3 1", "from node 2 to 3 is below 0"},
        {"0 0 1 1 2 2 3 3", "4 stops are past the limit of 3"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct scanner scanner = open_text(cases[i][0]);
        struct arena arena = {0};
        struct set_entry entry;
        struct error error;
        assert_false(set_read(&scanner, 3, &arena, &entry, &error));
        assert_error(&error, i < COUNT(cases) - 1 ? ERROR_INVALID : ERROR_LIMIT, cases[i][1]);
        arena_free(&arena);
    }
}

TEST(what_is_written_reads_back_exactly) {
    static const int tour[] = {0, 3, 1, 6, 2, 5, 4};
    for (int distribution = 0; distribution < DISTRIBUTION_COUNT; distribution++) {
        struct arena arena = {0};
        struct random random = random_stream(1, distribution);
        struct set_entry written = {.tour = tour}, read;
        struct error error;
        assert_true(distribution_draw(distribution, 7, &random, &arena, &written.instance, &error));
        char *text = NULL;
        size_t size = 0;
        FILE *file = open_memstream(&text, &size);
        set_write(&written, file);
        fclose(file);
        struct scanner scanner = open_text(text);
        assert_ok(set_read(&scanner, 7, &arena, &read, &error), &error);
        assert_memory_equal(read.tour, tour, sizeof tour);
        for (int i = 0; i < 49; i++)
            assert_near(instance_cost(&read.instance, i / 7, i % 7),
                        instance_cost(&written.instance, i / 7, i % 7), 0);
        free(text);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_hold_points_or_matrices),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(what_is_written_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
