#include "core/problem/distributions.h"
#include "core/solve.h"
#include "tests/unit/test.h"

static struct answer searched(const struct request *request, struct arena *arena) {
    struct job job = {.request = request, .budget = budget_share(NULL, 1), .arena = arena};
    struct error error;
    assert_ok(solve(&(struct solver){0}, &job, &error), &error);
    return job.answer;
}

TEST(the_answer_is_not_a_digit_longer_than_itself_given_backwards) {
    enum { N = 9 };
    struct arena arena = {0};
    for (int seed = 0; seed < 40; seed++) {
        struct request request = {.method = METHOD_SEARCH};
        struct random random = random_stream(seed, 0);
        struct error error;
        assert_ok(
            distribution_draw(DISTRIBUTION_UNIFORM, N, &random, &arena, &request.instance, &error),
            &error);
        const int *best = searched(&request, &arena).tour;
        int backwards[N];
        for (int i = 0; i < N; i++)
            backwards[i] = best[N - 1 - i];
        request.initial_tour = backwards;
        const struct answer answer = searched(&request, &arena);
        assert_true(answer.length <= answer.initial_length);
        assert_near(answer.length, answer.initial_length, 1e-15);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_is_not_a_digit_longer_than_itself_given_backwards)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
