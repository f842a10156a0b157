// The parts of the symmetric search, and the whole on instances whose optimum is known.
#include "core/base/clock.h"
#include "core/base/macros.h"
#include "core/problem/distributions.h"
#include "core/problem/tour.h"
#include "core/search/first_cycle.h"
#include "core/search/search.h"
#include "core/search/symmetric/ascent.h"
#include "core/search/symmetric/greedy.h"
#include "core/search/symmetric/order.h"
#include "core/search/symmetric/region.h"
#include "core/search/symmetric/sample.h"
#include "core/search/symmetric/trials.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <string.h>

static struct instance draw(enum distribution distribution, int n, struct arena *arena) {
    struct random random = random_stream(distribution, n);
    struct instance instance;
    struct error error;
    assert_ok(distribution_draw(distribution, n, &random, arena, &instance, &error), &error);
    return instance;
}

enum { SMALL = 60 };

// The size of the cycle through node 0, in an adjacency matrix.
static int cycle_size(int edges[SMALL][SMALL]) {
    bool seen[SMALL] = {0};
    int size = 0;
    for (int node = 0; node < SMALL; size++) {
        seen[node] = true;
        const int *row = edges[node];
        for (node = 0; node < SMALL && (seen[node] || row[node] == 0);)
            node++;
    }
    return size;
}

static void count_edge(int edges[SMALL][SMALL], int a, int b, int change) {
    edges[a][b] += change;
    edges[b][a] += change;
}

// Removes distinct edges, and adds none from a node to itself.
static bool random_move(struct random *random, const int *cycle, int edges[SMALL][SMALL],
                        struct move *move) {
    bool sound = true;
    memset(edges, 0, sizeof(int[SMALL][SMALL]));
    for (int i = 0; i < SMALL; i++)
        count_edge(edges, cycle[i], cycle[(i + 1) % SMALL], 1);
    move->edges = 2 + random_below(random, MAX_MOVE - 1);
    for (int e = 0; e < move->edges; e++) {
        int place = random_below(random, SMALL), flip = random_below(random, 2);
        int a = move->t[2 * e + flip] = cycle[place];
        int b = move->t[2 * e + !flip] = cycle[(place + 1) % SMALL];
        sound &= edges[a][b] == 1;
        count_edge(edges, a, b, -1);
    }
    for (int i = 1; i < 2 * move->edges; i += 2) {
        sound &= move->t[i] != move->t[(i + 1) % (2 * move->edges)];
        count_edge(edges, move->t[i], move->t[(i + 1) % (2 * move->edges)], 1);
    }
    return sound;
}

TEST(the_array_and_the_list_make_the_moves_that_they_are_given) {
    for (int two_level = 0; two_level < 2; two_level++) {
        struct arena arena = {0};
        struct random random = random_stream(1, 0);
        struct order order;
        int cycle[SMALL], edges[SMALL][SMALL], made = 0;
        for (int i = 0; i < SMALL; i++)
            cycle[i] = i;
        order_open(&order, SMALL, &arena);
        order_load(&order, cycle, SMALL, two_level);
        for (int round = 0; round < 3000; round++) {
            struct move move;
            if (!random_move(&random, cycle, edges, &move))
                continue;
            assert_int_equal(order_allows(&order, move.t, move.edges), cycle_size(edges) == SMALL);
            if (cycle_size(edges) < SMALL)
                continue;
            order_move(&order, &move);
            order_store(&order, cycle);
            made++;
            for (int i = 0; i < SMALL; i++) {
                int next = cycle[(i + 1) % SMALL];
                assert_int_equal(edges[cycle[i]][next], 1);
                assert_int_equal((order_place(&order, cycle[i]) + 1) % SMALL,
                                 order_place(&order, next));
            }
        }
        assert_true(made > 1000);
        arena_free(&arena);
    }
}

// A path with set ends, so that there is a dummy and there are fixed edges.
struct rig {
    struct arena arena;
    struct instance instance;
    struct graph graph;
    struct meter meter;
    struct workshop shop;
    struct web web;
    struct ranking ranking;
    struct ring ring;
    struct random random;
};

static void open_rig(struct rig *rig, int n) {
    *rig = (struct rig){0};
    rig->instance = draw(DISTRIBUTION_MIXED, n, &rig->arena);
    rig->instance.closed = false;
    rig->instance.end = n - 1;
    struct error error;
    assert_ok(graph_build(&rig->graph, &rig->instance, INFINITY, NULL, &rig->arena, &error),
              &error);
    rig->shop = workshop_new(rig->graph.n, &rig->meter, &rig->arena);
    rig->ranking = ranking_new(&rig->graph, rig->graph.n, &rig->arena);
    rig->ring = ring_new(rig->graph.n, &rig->arena);
    plain_cycle(&rig->graph, rig->ring.order);
    ring_set(&rig->ring, &rig->graph, rig->ring.order);
    web_open(&rig->web, &rig->graph, &rig->meter, &rig->arena);
    web_add_neighbours(&rig->web, 5);
    web_add_quadrants(&rig->web, 1);
    ascend_prices(&rig->web, 2, 20, 0);
    rank_edges(&rig->web, &rig->ranking);
}

static void assert_cycle(struct rig *rig, const int *cycle, int64_t length) {
    int *tour = ARENA_NEW(&rig->arena, int, rig->instance.n);
    struct error error;
    graph_tour_of_cycle(&rig->graph, cycle, tour);
    assert_ok(tour_check(&rig->instance, tour, &error), &error);
    assert_int_equal(graph_length(&rig->graph, cycle), length);
}

// By Prim's algorithm on the complete graph. The rig's hub has its two fixed edges.
static int64_t one_tree_bound(struct rig *rig) {
    const int hub = rig->graph.dummy, *ends = rig->graph.fixed[hub];
    int64_t *least = ARENA_NEW(&rig->arena, int64_t, hub);
    int64_t total = -2 * rig->ranking.price[hub];
    for (int side = 0; side < 2; side++)
        total += priced_cost(&rig->ranking, hub, ends[side]);
    for (int node = 0; node < hub; node++) {
        least[node] = node == 0 ? 0 : GRAPH_MAX_LENGTH;
        total -= 2 * rig->ranking.price[node];
    }
    for (int taken = 0, next = 0; taken < hub; taken++) {
        const int last = next;
        total += least[last];
        least[last] = INT64_MAX;
        for (int node = 0; node < hub; node++) {
            if (least[node] != INT64_MAX)
                least[node] = MIN(least[node], priced_cost(&rig->ranking, last, node));
            next = least[node] < least[next] ? node : next;
        }
    }
    return total;
}

TEST(a_web_of_any_density_spans_as_the_complete_graph_does) {
    for (int neighbours = 1; neighbours <= 8; neighbours *= 2) {
        struct rig rig;
        open_rig(&rig, 300 + neighbours);
        web_open(&rig.web, &rig.graph, rig.web.meter, &rig.arena);
        memcpy(rig.web.nearby.price, rig.ranking.price, rig.graph.n * sizeof *rig.ranking.price);
        web_add_neighbours(&rig.web, neighbours);
        assert_int_equal(web_span(&rig.web), one_tree_bound(&rig));
        arena_free(&rig.arena);
    }
}

TEST(the_greedy_cycle_has_the_fixed_edges_and_beats_the_curve) {
    struct rig rig;
    open_rig(&rig, 1000);
    greedy_cycle(&rig.web, &rig.ranking, rig.ring.order);
    const int64_t length = graph_length(&rig.graph, rig.ring.order);
    assert_cycle(&rig, rig.ring.order, length);
    assert_true(length < 0.9 * rig.ring.length);
    arena_free(&rig.arena);
}

TEST(chains_gain_what_they_claim) {
    for (int n = 50; n <= 5000; n *= 100) { // an array, and a two-level list
        struct rig rig;
        open_rig(&rig, n);
        struct workshop *shop = &rig.shop;
        int64_t gain = kopt_improve(shop->kopt, &rig.ranking, (struct kopt_options){5, 10, NULL},
                                    rig.ring.order, &rig.meter);
        assert_true(gain > rig.ring.length / 10);
        assert_cycle(&rig, rig.ring.order, rig.ring.length - gain);
        arena_free(&rig.arena);
    }
}

TEST(children_gain_what_they_claim) {
    struct rig rig;
    open_rig(&rig, 400);
    struct workshop *shop = &rig.shop;
    struct assembly *assembly = &shop->assembly;
    struct ring base = ring_new(rig.graph.n, &rig.arena);
    assembly->ranking = &rig.ranking;
    int children = 0;
    for (int pair = 0; pair < 15; pair++) {
        workshop_found(shop, &rig.ranking, &rig.ring, &rig.random, &base);
        workshop_found(shop, &rig.ranking, &rig.ring, &rig.random, &shop->spare);
        assembly_begin(assembly, &base, &shop->spare, &rig.random);
        for (int loop = 0; loop < assembly->loop_count; loop++) {
            int64_t gain = assembly_child(assembly, &loop, 1);
            if (gain != INT64_MIN) {
                assembly_keep(assembly, &base, gain);
                assert_cycle(&rig, base.order, base.length);
                children++;
            }
            assembly_reset(assembly);
        }
    }
    assert_true(children > 30);
    arena_free(&rig.arena);
}

TEST(a_regions_gain_is_the_whole_cycles) {
    struct rig rig;
    open_rig(&rig, 500);
    struct region region;
    region_open(&region, &rig.ranking, 80, &rig.arena);
    int64_t length = rig.ring.length;
    for (int centre = 0; centre < rig.graph.n; centre += 25) {
        assert_true(region_cut(&region, centre, rig.ring.order));
        length -= region.ring.length;
        run_trials(&rig.shop, &region.ranking, 2, 0, &rig.random, &region.ring);
        length += region.ring.length;
        region_paste(&region, rig.ring.order);
        assert_cycle(&rig, rig.ring.order, length);
    }
    assert_true(length < 0.9 * rig.ring.length);
    arena_free(&rig.arena);
}

static double solve(const struct instance *instance, struct search_options options, int *tour,
                    double *bound) {
    struct search_result result;
    struct error error;
    assert_ok(search(instance, &options, tour, &result, &error), &error);
    assert_ok(tour_check(instance, tour, &error), &error);
    assert_false(result.cut_short);
    *bound = result.lower_bound;
    return tour_length(instance, tour);
}

// Tight clusters are where an ascent of single nodes leaves the bound 5% short.
TEST(the_bound_is_close_on_every_distribution) {
    for (enum distribution d = 0; !distribution_is_matrix(d); d++) {
        struct arena arena = {0};
        const struct instance instance = draw(d, 200, &arena);
        int tour[200];
        double bound = 0;
        double length =
            solve(&instance, (struct search_options){EFFORT_FAST, .bound = true}, tour, &bound);
        assert_true(bound <= length && length <= 1.02 * bound);
        arena_free(&arena);
    }
}

// Each leg of this path is √2 of the least double long, and is measured as 1.
TEST(the_bound_allows_for_rounding_at_the_tiniest_scale) {
    enum { N = 20 };
    struct point points[N];
    int tour[N], cycle[N + 1];
    for (int i = 0; i < N; i++) {
        points[i] = (struct point){ldexp(i, -1074), ldexp(i, -1074)};
        tour[i] = i;
    }
    struct instance instance = instance_of_points(points, N, METRIC_EUCLIDEAN);
    instance.closed = false;
    struct arena arena = {0};
    struct graph graph;
    struct error error;
    assert_ok(graph_build(&graph, &instance, INFINITY, NULL, &arena, &error), &error);
    graph_cycle_of_tour(&graph, tour, cycle);
    assert_true(graph_lower_bound(&graph, graph_length(&graph, cycle)) <=
                tour_length(&instance, tour));
    arena_free(&arena);
}

TEST(stops_that_nearly_coincide_cost_what_one_does) {
    enum { PLACES = 150, COPIES = 12 };
    struct arena arena = {0};
    const struct instance places = draw(DISTRIBUTION_UNIFORM, PLACES, &arena);
    struct instance stops = draw(DISTRIBUTION_UNIFORM, PLACES * COPIES, &arena);
    struct point *points = (struct point *)stops.points;
    for (int i = 0; i < stops.n; i++)
        points[i] = (struct point){places.points[i % PLACES].x + 1e-7 * points[i].x,
                                   places.points[i % PLACES].y + 1e-7 * points[i].y};
    int *tour = ARENA_NEW(&arena, int, stops.n);
    double bound = 0;
    const struct search_options fast = {.effort = EFFORT_FAST};
    assert_near(solve(&stops, fast, tour, &bound), solve(&places, fast, tour, &bound), 0.002);
    arena_free(&arena);
}

TEST(a_grid_large_enough_for_regions_is_solved_nearly_exactly) {
    enum { SIDE = 48 };
    struct point points[SIDE * SIDE];
    struct random random = random_stream(0, 0);
    for (int row = 0, i = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            points[i++] = (struct point){column + 0.01 * random_unit(&random), row};
    const struct instance instance = instance_of_points(points, SIDE * SIDE, METRIC_EUCLIDEAN);
    int tour[SIDE * SIDE];
    double bound = 0;
    assert_near(solve(&instance, (struct search_options){.effort = EFFORT_FAST}, tour, &bound),
                SIDE * SIDE, 0.002);
}

// Moves uniform points, and returns how far the tour at effort fast is above the bound.
static double gap_on_shape(struct point (*move)(struct point), int n, bool closed) {
    struct arena arena = {0};
    struct instance instance = draw(DISTRIBUTION_UNIFORM, n, &arena);
    instance.closed = closed;
    for (int i = 0; i < n; i++)
        ((struct point *)instance.points)[i] = move(instance.points[i]);
    double bound = 0;
    const double length = solve(&instance, (struct search_options){EFFORT_FAST, .bound = true},
                                ARENA_NEW(&arena, int, n), &bound);
    arena_free(&arena);
    assert_true(bound <= length);
    return length / bound - 1;
}

static struct point onto_line(struct point p) {
    return (struct point){p.x, 2 * p.x};
}

static struct point round_centre(struct point p) {
    return (struct point){exp(12 * p.x) * cos(2 * M_PI * p.y), exp(12 * p.x) * sin(2 * M_PI * p.y)};
}

TEST(the_bound_is_close_on_a_line_and_round_a_dense_centre) {
    assert_true(gap_on_shape(onto_line, 300, true) < 1e-9);
    assert_true(gap_on_shape(onto_line, 300, false) < 1e-9);
    assert_true(gap_on_shape(round_centre, 600, true) < 0.02);
}

static double gap_on_matrix(double (*cost)(struct point, struct point, struct random *)) {
    enum { N = 120, PLACES = 15 };
    static double matrix[N * N];
    struct arena arena = {0};
    struct random random = random_stream(0, 0);
    const struct point *places = draw(DISTRIBUTION_UNIFORM, PLACES, &arena).points;
    for (int a = 0; a < N; a++)
        for (int b = 0; b < a; b++)
            matrix[a * N + b] = matrix[b * N + a] =
                cost(places[a % PLACES], places[b % PLACES], &random);
    arena_free(&arena);
    const struct instance instance = instance_of_matrix(matrix, N);
    int tour[N];
    double bound = 0;
    const double length =
        solve(&instance, (struct search_options){EFFORT_FAST, .bound = true}, tour, &bound);
    assert_true(bound <= length);
    return 1 - bound / length;
}

static double distance(struct point a, struct point b, struct random *random) {
    (void)random;
    return hypot(a.x - b.x, a.y - b.y);
}

static double seldom_free(struct point a, struct point b, struct random *random) {
    (void)a, (void)b;
    return random_below(random, 40) > 0;
}

TEST(the_bound_is_close_on_matrices_with_crowds_or_costs_of_0_and_1) {
    assert_true(gap_on_matrix(distance) < 0.01);
    assert_true(gap_on_matrix(seldom_free) < 0.1);
}

static int by_x(const void *a, const void *b) {
    const struct point *one = a, *other = b;
    return (one->x > other->x) - (one->x < other->x);
}

TEST(a_road_is_served_on_the_way_out_and_on_the_way_back) {
    enum { N = 3000 };
    struct arena arena = {0};
    const struct instance instance = draw(DISTRIBUTION_UNIFORM, N, &arena);
    struct point *points = (struct point *)instance.points;
    qsort(points, N, sizeof *points, by_x);
    int lanes[N], tour[N];
    for (int i = 0, out = 0, back = N; i < N; i++) {
        lanes[points[i].y < 0.5 ? out++ : --back] = i;
        points[i].y *= 0.004;
    }
    double bound = 0;
    assert_true(solve(&instance, (struct search_options){.effort = EFFORT_FAST}, tour, &bound) <
                tour_length(&instance, lanes));
    arena_free(&arena);
}

TEST(a_samples_cycle_grows_into_one_with_the_fixed_edges) {
    enum { N = 200 };
    struct arena arena = {0};
    struct instance instance = draw(DISTRIBUTION_CLUSTER, N, &arena);
    const struct leg fixed[] = {{3, 4}, {4, 5}, {90, 17}};
    instance.closed = false;
    instance.end = 3;
    instance.fixed = fixed;
    instance.fixed_count = COUNT(fixed);
    struct graph graph;
    struct error error;
    assert_ok(graph_build(&graph, &instance, INFINITY, NULL, &arena, &error), &error);
    struct meter meter = {0};
    const struct twins sample = sample_draw(&graph, &arena);
    const struct graph few = twins_graph(&sample, &graph, &meter, &arena);
    int groups[N + 1], cycle[N + 1], tour[N];
    plain_cycle(&few, groups);
    assert_true(sample_expand(&sample, &graph, groups, cycle, &meter, &arena));
    graph_tour_of_cycle(&graph, cycle, tour);
    assert_ok(tour_check(&instance, tour, &error), &error);
    arena_free(&arena);
}

TEST(with_no_time_there_is_still_a_tour) {
    struct arena arena = {0};
    struct instance instance = draw(DISTRIBUTION_BOARD, 20000, &arena);
    instance.end = 7;
    int *tour = ARENA_NEW(&arena, int, instance.n);
    const struct search_options options = {.bound = true, .budget = &(struct budget){0}};
    struct search_result result;
    struct error error;
    assert_ok(search(&instance, &options, tour, &result, &error) &&
                  tour_check(&instance, tour, &error),
              &error);
    assert_true(result.cut_short && result.lower_bound == 0);
    arena_free(&arena);
}

// The limits grow by little enough to meet every lesser survey, on a machine of any speed.
TEST(every_time_limit_gives_a_tour_and_a_valid_bound) {
    enum { N = 320 };
    struct arena arena = {0};
    struct instance instance = draw(DISTRIBUTION_CLUSTER, N, &arena);
    instance.closed = false;
    instance.end = 7;
    int tour[N];
    double bound = 0;
    const double length = solve(&instance, (struct search_options){0}, tour, &bound);
    for (int step = 0; step < 25; step++) {
        const struct budget budget = {.deadline = clock_now() + 1e-4 * pow(1.35, step)};
        struct search_result result;
        struct error error;
        assert_ok(
            search(&instance, &(struct search_options){.budget = &budget}, tour, &result, &error) &&
                tour_check(&instance, tour, &error),
            &error);
        assert_true(result.lower_bound <= length);
        assert_true(result.cut_short || tour_length(&instance, tour) == length);
    }
    arena_free(&arena);
}

// Stops round a circle, in an order that crosses it again and again.
TEST(with_no_time_a_matrix_gets_the_nearest_neighbours) {
    enum { N = 151 };
    static double matrix[N * N];
    for (int kind = 0; kind < 4; kind++) {
        const bool one_way = kind & 1;
        for (int cell = 0; cell < N * N; cell++) {
            const int ahead = 60 * (cell % N - cell / N + N) % N;
            matrix[cell] = one_way ? ahead : MIN(ahead, N - ahead);
        }
        struct instance instance = instance_of_matrix(matrix, N);
        instance.closed = kind < 2;
        int tour[N];
        struct search_result result;
        struct error error;
        assert_ok(search(&instance, &(struct search_options){.budget = &(struct budget){0}}, tour,
                         &result, &error) &&
                      tour_check(&instance, tour, &error),
                  &error);
        assert_true(result.cut_short && tour_length(&instance, tour) <= 1.5 * N);
    }
}

TEST(threads_do_not_change_a_populations_tour) {
    struct arena arena = {0};
    const struct instance instance = draw(DISTRIBUTION_BOARD, 500, &arena);
    int tours[2][500];
    double bound = 0;
    for (int i = 0; i < 2; i++) {
        struct pool *pool = pool_open(1 + 2 * i, &(struct error){0});
        solve(&instance, (struct search_options){.seed = 3, .pool = pool}, tours[i], &bound);
        pool_close(pool);
    }
    assert_memory_equal(tours[0], tours[1], sizeof tours[0]);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_array_and_the_list_make_the_moves_that_they_are_given),
        cmocka_unit_test(a_web_of_any_density_spans_as_the_complete_graph_does),
        cmocka_unit_test(the_greedy_cycle_has_the_fixed_edges_and_beats_the_curve),
        cmocka_unit_test(chains_gain_what_they_claim),
        cmocka_unit_test(children_gain_what_they_claim),
        cmocka_unit_test(a_regions_gain_is_the_whole_cycles),
        cmocka_unit_test(the_bound_is_close_on_every_distribution),
        cmocka_unit_test(the_bound_allows_for_rounding_at_the_tiniest_scale),
        cmocka_unit_test(stops_that_nearly_coincide_cost_what_one_does),
        cmocka_unit_test(a_grid_large_enough_for_regions_is_solved_nearly_exactly),
        cmocka_unit_test(the_bound_is_close_on_a_line_and_round_a_dense_centre),
        cmocka_unit_test(the_bound_is_close_on_matrices_with_crowds_or_costs_of_0_and_1),
        cmocka_unit_test(a_road_is_served_on_the_way_out_and_on_the_way_back),
        cmocka_unit_test(a_samples_cycle_grows_into_one_with_the_fixed_edges),
        cmocka_unit_test(with_no_time_there_is_still_a_tour),
        cmocka_unit_test(every_time_limit_gives_a_tour_and_a_valid_bound),
        cmocka_unit_test(with_no_time_a_matrix_gets_the_nearest_neighbours),
        cmocka_unit_test(threads_do_not_change_a_populations_tour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
