#include "proto/span.h"

#include "core/base/macros.h"
#include "core/base/random.h"
#include "proto/problem.h"
#include "tests/unit/test.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static const char PROBLEM[] =
    "{\"locations\": [{\"lat\": 1, \"lon\": -2e1, \"id\": \"a\\\"]\\\\\"}, {\"id\": 7, \"lat\": 3,"
    "\"lon\": 4.5}], \"st\\u0061rt_id\": 7 , \"neural\": {\"starts\": 2}, \"bound\": true}";

static void assert_span(struct span span, const char *text) {
    assert_int_equal(span_size(span), strlen(text));
    assert_memory_equal(span.begin, text, strlen(text));
}

TEST(finds_members_as_they_were_written) {
    struct span problem = span_of(PROBLEM);
    assert_int_equal(span_count(problem), 4);
    assert_span(span_member(problem, "start_id"), "7");
    assert_span(span_member(problem, "neural"), "{\"starts\": 2}");
    assert_null(span_member(problem, "starts").begin);
    struct walk walk = span_walk(span_member(problem, "locations"));
    assert_true(walk_next(&walk));
    assert_span(span_member(walk.value, "id"), "\"a\\\"]\\\\\"");
}

// A block of the exact size, so that AddressSanitizer sees any read past its end.
static struct span damage(const char *text, struct random *random, struct arena *arena) {
    static const char marks[] = "{}[]\",:\\ 0-e\xc3";
    int size = (int)strlen(text);
    if (random_below(random, 4) == 0)
        size = 1 + random_below(random, size);
    char *copy = ARENA_NEW(arena, char, size);
    memcpy(copy, text, size);
    for (int edits = random_below(random, 3); edits > 0; edits--)
        copy[random_below(random, size)] = marks[random_below(random, COUNT(marks))];
    return span_trim((struct span){copy, copy + size});
}

TEST(agrees_with_jansson_on_damaged_problems) {
    const struct limits limits = {.stops = 2, .time_limit_ms = 1000};
    struct random random = random_stream(1, 0);
    int valid = 0;
    for (int trial = 0; trial < 20000; trial++) {
        struct arena arena = {0};
        struct span text = damage(PROBLEM, &random, &arena);
        json_t *root = json_loadb(text.begin, span_size(text), JSON_REJECT_DUPLICATES, NULL);
        if (json_is_object(root))
            assert_int_equal(span_count(text), json_object_size(root));
        struct problem problem = {0};
        struct error error = {0};
        assert_true(problem_time_limit(&(struct input){.text = text}, &limits) == 1);
        if (problem_read(&problem, &(struct input){.text = text}, &limits, NULL, &arena, &error)) {
            assert_non_null(root);
            valid++;
        } else {
            problem_name_stop(&problem, &error);
            assert_true(error.kind == ERROR_INVALID || error.kind == ERROR_LIMIT);
        }
        json_decref(root);
        arena_free(&arena);
    }
    assert_in_range(valid, 4000, 16000);
}

TEST(a_damaged_batch_is_split_or_explained) {
    const char *batch = "{\"problems\": [{\"a\": [1, \"]\"]}, 2 ,\"3\"] }";
    const struct limits limits = {.problems = 10};
    struct random random = random_stream(2, 0);
    for (int trial = 0; trial < 20000; trial++) {
        struct arena arena = {0};
        struct span text = damage(batch, &random, &arena);
        json_t *root = json_loadb(text.begin, span_size(text), 0, NULL);
        json_t *expected = json_object_get(root, "problems");
        struct error error = {0};
        int count = 0;
        struct span *problems = problems_split(text, &limits, NULL, &count, &arena, &error);
        assert_int_equal(error.kind, problems ? ERROR_NONE : ERROR_INVALID);
        if (json_is_array(expected) && json_object_size(root) == 1) {
            assert_non_null(problems);
            assert_int_equal(count, json_array_size(expected));
        }
        json_decref(root);
        arena_free(&arena);
    }
}

TEST(estimates_what_jansson_allocates) {
    static const char *const values[] = {"1.5", "[12, 34]", "{\"lat\": 1, \"lon\": 2}", "\"depot\"",
                                         "null"};
    for (int i = 0; i < COUNT(values); i++) {
        char text[1 << 16] = "[0", *end = text + 2;
        for (int copy = 0; copy < 1500; copy++)
            end = stpcpy(stpcpy(end, ","), values[i]);
        stpcpy(end, "]");
        size_t before = mallinfo2().uordblks;
        json_t *root = json_loads(text, 0, NULL);
        size_t used = mallinfo2().uordblks - before;
        json_decref(root);
        if (used == 0)
            skip(); // a sanitizer has replaced malloc
        assert_near((double)span_parsed_size(span_of(text)), (double)used, 0.25);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_members_as_they_were_written),
        cmocka_unit_test(agrees_with_jansson_on_damaged_problems),
        cmocka_unit_test(a_damaged_batch_is_split_or_explained),
        cmocka_unit_test(estimates_what_jansson_allocates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
