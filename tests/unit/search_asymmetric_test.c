// The parts of the asymmetric search, and the whole at sizes that no exact method checks.
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/macros.h"
#include "core/formats/tsplib.h"
#include "core/problem/distributions.h"
#include "core/problem/tour.h"
#include "core/search/asymmetric/ascent.h"
#include "core/search/asymmetric/assignment.h"
#include "core/search/asymmetric/breed.h"
#include "core/search/asymmetric/chain.h"
#include "core/search/asymmetric/walk.h"
#include "core/search/exact.h"
#include "core/search/search.h"
#include "tests/unit/test.h"

#include <limits.h>
#include <string.h>

// Distances between points in two towns `apart`, each made up to `skew` longer at random.
static struct instance draw_roads(int n, double skew, double apart, int seed, struct arena *arena) {
    struct random random = random_stream(n, seed);
    struct point *points = ARENA_NEW(arena, struct point, n);
    distribution_points(DISTRIBUTION_UNIFORM, n, &random, points);
    for (int i = 0; i < n; i += 2)
        points[i].x += apart;
    struct instance plane = instance_of_points(points, n, METRIC_EUCLIDEAN);
    double *matrix = ARENA_NEW(arena, double, n *n);
    for (int i = 0; i < n * n; i++)
        matrix[i] =
            round(1000 * (instance_cost(&plane, i / n, i % n) + skew * random_unit(&random)));
    return instance_of_matrix(matrix, n);
}

static struct graph graph_of(const struct instance *instance, struct arena *arena) {
    struct graph graph;
    struct error error;
    assert_ok(graph_build(&graph, instance, INFINITY, NULL, arena, &error), &error);
    return graph;
}

static void rank_by_cost(void *context, int from, int64_t *ranks) {
    const struct graph *graph = context;
    memcpy(ranks, graph->matrix + from * graph->n, graph->n * sizeof *ranks);
}

static void assert_ring(const struct graph *graph, const struct ring *ring) {
    struct error error;
    assert_ok(tour_check(graph->instance, ring->order, &error), &error);
    assert_int_equal(ring->length, graph_length(graph, ring->order));
}

// Prices under which every node takes its cheapest leg prove an assignment optimal.
TEST(assignments_come_with_a_proof) {
    for (int seed = 0; seed < 40; seed++) {
        struct arena arena = {0};
        int n = 14 + 3 * seed;
        struct instance instance = draw_roads(n, seed % 2 ? 0.003 : 3, seed % 3, seed, &arena);
        struct graph graph = graph_of(&instance, &arena);
        struct meter meter = {0};
        struct assignment assignment = assignment_new(n, &arena);
        assert_true(assigner_solve(assigner_new(&graph, &meter, &arena), &assignment));
        int64_t cost = 0;
        for (int from = 0; from < n; from++) {
            int next = assignment.next[from];
            assert_true(next != from && assignment.prev[next] == from);
            cost += leg_cost(&graph, from, next);
            for (int to = 0; to < n; to++)
                assert_true(to == from ||
                            leg_cost(&graph, from, to) - assignment.price[to] >=
                                leg_cost(&graph, from, next) - assignment.price[next]);
        }
        assert_int_equal(assignment.bound, cost);
        arena_free(&arena);
    }
}

// In search(), branching settles graphs this small before these parts get a turn.
TEST(moves_ascent_and_breeding_agree_with_the_optimum) {
    enum { N = EXACT_MAX_NODES, SEEDS = 120 };
    double bound_shares = 0;
    int optimal = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct arena arena = {0};
        struct instance instance = draw_roads(N, seed % 2 ? 0.05 : 1, seed % 3 * 5, seed, &arena);
        struct graph graph = graph_of(&instance, &arena);
        int cycle[N];
        int64_t ranks[N];
        assert_true(exact_cycle(&graph, cycle));
        int64_t optimum = graph_length(&graph, cycle);

        struct meter meter = {0};
        struct random random = random_stream(seed, 0);
        struct candidates candidates = candidates_new(N, &arena);
        candidates_choose(&candidates, &graph, rank_by_cost, &graph, ranks, &meter);
        struct ring ring = ring_new(N, &arena);
        walk(&graph, &candidates, &random, &meter, &ring);
        int64_t walked = ring.length;
        chainer_improve(chainer_new(&graph, &candidates, &meter, &arena), &ring, seed % 4, 0,
                        &random);
        assert_ring(&graph, &ring);
        assert_in_range(ring.length, optimum, walked);

        int64_t bound = ascend(ascent_new(&graph, &candidates, &meter, &arena), &ring, 8);
        assert_in_range(bound, optimum / 10 * 9, optimum);
        bound_shares += (double)bound / (double)optimum;
        const struct crew crew = crew_new(NULL, NULL, &arena);
        const struct breeding_plan plan = {&graph, &candidates, .size = 20, .patience = 9,
                                           .work = 9999};
        assert_true(breed_asymmetric(&crew, &plan, &ring));
        assert_ring(&graph, &ring);
        optimal += ring.length == optimum;
        arena_free(&arena);
    }
    assert_in_range(optimal, SEEDS - 3, SEEDS);
    assert_near(bound_shares / SEEDS, 1, 0.005);
}

struct outcome {
    int *tour;
    double length;
    struct search_result result;
};

static struct outcome run(const struct instance *instance, struct search_options options,
                          struct arena *arena) {
    struct outcome outcome = {.tour = ARENA_NEW(arena, int, instance->n)};
    struct error error;
    assert_ok(search(instance, &options, outcome.tour, &outcome.result, &error), &error);
    assert_ok(tour_check(instance, outcome.tour, &error), &error);
    outcome.length = tour_length(instance, outcome.tour);
    return outcome;
}

TEST(road_tours_are_near_their_bound_and_the_same_on_any_threads) {
    struct error error;
    struct pool *pool = pool_open(3, &error);
    for (enum effort effort = 0; effort <= EFFORT_BEST; effort++) {
        struct arena arena = {0};
        struct instance instance =
            draw_roads(effort == EFFORT_BEST ? 50 : 150, 0.03, 40, 1, &arena);
        struct search_options options = {.effort = effort, .bound = true};
        struct outcome alone = run(&instance, options, &arena);
        assert_true(alone.result.lower_bound <= alone.length);
        assert_near(alone.result.lower_bound, alone.length, 0.004);
        options.pool = pool;
        options.bound = false;
        assert_memory_equal(run(&instance, options, &arena).tour, alone.tour,
                            instance.n * sizeof(int));
        arena_free(&arena);
    }
    pool_close(pool);
}

// So many tours tie here that the least difference in the search would end at another.
TEST(ties_fall_the_same_way_on_any_threads) {
    struct error error;
    struct pool *pool = pool_open(4, &error);
    for (int seed = 0; seed < 4; seed++) {
        struct arena arena = {0};
        struct instance instance = draw_roads(120, 0.05, 1, seed, &arena);
        double *coarse = ARENA_NEW(&arena, double, 120 * 120);
        for (int i = 0; i < 120 * 120; i++)
            coarse[i] = floor(instance.matrix[i] / 40);
        instance.matrix = coarse;
        struct search_options options = {.effort = EFFORT_FAST, .seed = seed};
        const int *alone = run(&instance, options, &arena).tour;
        options.pool = pool;
        assert_memory_equal(run(&instance, options, &arena).tour, alone, 120 * sizeof *alone);
        arena_free(&arena);
    }
    pool_close(pool);
}

TEST(many_orders_for_one_place_do_not_lengthen_the_tour) {
    enum { PLACES = 60, N = 360 };
    struct arena arena = {0};
    struct instance places = draw_roads(PLACES, 0.03, 0, 1, &arena);
    double *matrix = ARENA_NEW(&arena, double, N *N);
    int place_of[N];
    for (int i = 0; i < N; i++)
        place_of[i] = i < PLACES ? i : i % 20;
    for (int i = 0; i < N * N; i++)
        matrix[i] = instance_cost(&places, place_of[i / N], place_of[i % N]);
    struct instance orders = instance_of_matrix(matrix, N);
    assert_true(run(&orders, (struct search_options){.effort = EFFORT_FAST}, &arena).length <=
                1.001 * run(&places, (struct search_options){0}, &arena).length);
    arena_free(&arena);
}

TEST(drawn_matrices_are_solved_with_proof) {
    for (int distribution = DISTRIBUTION_ATSP; distribution < DISTRIBUTION_COUNT; distribution++) {
        for (int n = 50; n <= 200; n += 30) {
            struct arena arena = {0};
            struct random random = random_stream(distribution, n);
            struct instance instance;
            struct error error;
            assert_true(distribution_draw(distribution, n, &random, &arena, &instance, &error));
            struct outcome outcome = run(&instance, (struct search_options){.bound = true}, &arena);
            assert_near(outcome.result.lower_bound, outcome.length, 1e-9);
            assert_int_equal(outcome.length == 0, distribution != DISTRIBUTION_ATSP);
            arena_free(&arena);
        }
    }
}

// Each budget is spent at another stage, by the clock, so only validity can be asked of the tour.
TEST(a_spent_budget_leaves_a_valid_tour_and_bound) {
    struct arena arena = {0};
    struct instance instance = draw_roads(300, 0.03, 0, 1, &arena);
    struct outcome full = run(&instance, (struct search_options){.effort = EFFORT_FAST}, &arena);
    for (int micros = 0; micros < 100000; micros += 201 + micros / 2) {
        struct budget budget = {.deadline = clock_now() + 1e-6 * micros};
        struct search_options options = {
            .bound = true, .budget = &budget, .tours = full.tour, .tour_count = micros % 2};
        struct outcome cut = run(&instance, options, &arena);
        assert_true(cut.result.cut_short || micros > 0);
        assert_true(cut.result.lower_bound <= full.length);
        assert_true(cut.length <= full.length || !options.tour_count);
    }
    arena_free(&arena);
}

TEST(published_optima_are_reached) {
    static const struct {
        const char *path;
        double optimum, held_karp_share;
    } cases[] = {
        {SHARED_DATA "/data/atsplib/p43.atsp", 5620, 0.995},
        {SHARED_DATA "/data/atsplib/ft70.atsp", 38673, 0.998},
        {SHARED_DATA "/data/atsplib/ftv170.atsp", 2755, 0.98},
        {SHARED_DATA "/data/atsplib/rbg323.atsp", 1326, 1},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        skip_without(cases[i].path);
        struct arena arena = {0};
        struct instance instance = {0};
        struct error error;
        size_t size = 0;
        const char *text = file_read(cases[i].path, INT_MAX, &arena, &size, &error);
        const struct reading reading = {.max_stops = INT_MAX, .arena = &arena};
        struct tsplib file = {0};
        assert_ok(text && tsplib_read(text, size, &reading, &file, &error), &error);
        instance = file.instance;
        struct outcome outcome = run(&instance, (struct search_options){.bound = true}, &arena);
        assert_near(outcome.length, cases[i].optimum, 0);
        assert_near(outcome.result.lower_bound, cases[i].optimum, 1 - cases[i].held_karp_share);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assignments_come_with_a_proof),
        cmocka_unit_test(moves_ascent_and_breeding_agree_with_the_optimum),
        cmocka_unit_test(road_tours_are_near_their_bound_and_the_same_on_any_threads),
        cmocka_unit_test(ties_fall_the_same_way_on_any_threads),
        cmocka_unit_test(many_orders_for_one_place_do_not_lengthen_the_tour),
        cmocka_unit_test(drawn_matrices_are_solved_with_proof),
        cmocka_unit_test(a_spent_budget_leaves_a_valid_tour_and_bound),
        cmocka_unit_test(published_optima_are_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
