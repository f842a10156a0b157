#include "core/train/pace.h"
#include "tests/unit/test.h"

// Ten batches make a round.
static int steps_in(double seconds, struct pace pace, const char *data) {
    const struct recipe recipe = {.batch = 6, .reuse = 4, .data = data};
    return pace_steps(&pace, &(struct corpus){.recipe = &recipe, .count = 60}, seconds);
}

TEST(validation_is_paid_for_as_often_as_it_comes) {
    const struct pace pace = {.step = 1, .validation = 20};
    assert_int_equal(steps_in(100, pace, NULL), 60);
    assert_int_equal(steps_in(5100, pace, NULL), 5000);
    assert_int_equal(steps_in(20, pace, NULL), 0);
}

TEST(drawn_instances_are_labelled_again_and_a_users_are_not) {
    const struct pace pace = {.step = 1, .labelling = 2};
    assert_int_equal(steps_in(15, pace, NULL), 5);
    assert_int_equal(steps_in(120, pace, NULL), 80);
    assert_int_equal(steps_in(120, pace, "file"), 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validation_is_paid_for_as_often_as_it_comes),
        cmocka_unit_test(drawn_instances_are_labelled_again_and_a_users_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
