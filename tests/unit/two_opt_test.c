#include "core/base/macros.h"
#include "core/base/random.h"
#include "core/problem/tour.h"
#include "core/problem/two_opt.h"
#include "tests/unit/test.h"

enum { MOST = 70 };

// Scattered, on a coarse grid with duplicates, on a line, or in two far clusters.
static struct point draw_point(struct random *random, int shape) {
    struct point point = {80 * random_unit(random), 0};
    point.y = shape == 2 ? point.x / 3 : 80 * random_unit(random);
    if (shape == 1)
        return (struct point){(int)(point.x / 16), (int)(point.y / 16)};
    if (shape == 3)
        return (struct point){point.x / 100 + 70 * random_below(random, 2), point.y / 100};
    return point;
}

// Every reversal leaves the first stop, and a set last one, where they are.
static void assert_no_move_gains(const struct instance *instance, const int *tour) {
    const int n = instance->n, movable = n - (instance->end != NO_STOP);
    const double rounding = 1e-13 * tour_length(instance, tour);
    for (int first = 1; first < movable; first++) {
        for (int last = first + 1; last < movable; last++) {
            const int a = tour[first - 1], b = tour[first], c = tour[last],
                      d = tour[(last + 1) % n];
            assert_true(instance_cost(instance, a, b) + instance_cost(instance, c, d) <=
                        instance_cost(instance, a, c) + instance_cost(instance, b, d) + rounding);
        }
    }
}

TEST(no_move_is_left_on_any_shape_or_metric) {
    const enum metric metrics[] = {METRIC_EUCLIDEAN, METRIC_MANHATTAN, METRIC_GREAT_CIRCLE,
                                   METRIC_EUC_2D, METRIC_GEO};
    for (int seed = 0; seed < 600; seed++) {
        struct random random = random_stream(seed, 0);
        const int n = 2 + random_below(&random, seed % 3 ? MOST - 1 : 5);
        struct point points[MOST];
        int tour[MOST];
        for (int i = 0; i < n; i++) {
            points[i] = draw_point(&random, seed % 4);
            tour[i] = i;
        }
        random_shuffle(&random, tour, n);
        struct instance instance = instance_of_points(points, n, metrics[seed % COUNT(metrics)]);
        instance.start = tour[0];
        instance.end = random_below(&random, 2) ? tour[n - 1] : NO_STOP;
        const double before = tour_length(&instance, tour);

        struct arena arena = {0};
        two_opt_improve(two_opt_new(&instance, NULL, &arena), tour);
        arena_free(&arena);
        tour_orient(&instance, tour);
        struct error error;
        assert_ok(tour_check(&instance, tour, &error), &error);
        assert_true(tour_length(&instance, tour) <= before * (1 + 1e-14));
        assert_no_move_gains(&instance, tour);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_move_is_left_on_any_shape_or_metric)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
