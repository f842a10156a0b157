// The batcher before the real network, on a device that is made to claim a stream, as a GPU does.
#include "server/batcher.h"

#include "core/base/macros.h"
#include "server/metrics.h"
#include "tests/unit/models.h"
#include "tests/unit/test.h"

#include <math.h>
#include <semaphore.h>

enum { PROBLEMS = 3 };

static const struct point POINTS[] = {{0, 0}, {3, 4}, {3, 0}, {0, 4}};

struct rig {
    struct solver solver;
    struct metrics metrics;
    sem_t gate;
    struct batch_entry entries[PROBLEMS];
    atomic_int finished;
    struct finisher {
        struct rig *rig;
        int place; // among those that have finished, from 1
    } finishers[PROBLEMS];
};

static void wait_at_gate(void *context) {
    sem_wait(context);
}

static void on_done(void *context) {
    struct finisher *finisher = context;
    finisher->place = ++finisher->rig->finished;
}

// The problems all arrive while the only core is busy. A batch holds `batch_views` of their views.
static void run(struct rig *rig, int streams, const int *views, double batch_views) {
    *rig = (struct rig){.metrics = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    struct error error;
    struct arena arena = {0};
    assert_ok(solver_open(&rig->solver, &(struct solver_options){.cores = 1}, &error), &error);
    struct batcher *batcher =
        batcher_open(&rig->solver, (struct batcher_options){0}, &rig->metrics, &error);
    assert_ok(batcher, &error);
    rig->solver.device->streams = streams;
    sem_init(&rig->gate, 0, 0);
    struct task gate = {.run = wait_at_gate, .context = &rig->gate};
    pool_submit(rig->solver.pool, &gate);

    const struct instance instance = instance_of_points(POINTS, COUNT(POINTS), METRIC_EUCLIDEAN);
    for (int i = 0; i < PROBLEMS; i++) {
        struct rollouts *rollouts = rollouts_new(&instance, views[i], instance.n,
                                                 (struct budget){.deadline = INFINITY}, &arena);
        rig->solver.device->batch_work = batch_views * rollouts_view_work(rollouts);
        rig->finishers[i].rig = rig;
        rig->entries[i] = (struct batch_entry){
            .rollouts = rollouts, .done = on_done, .context = &rig->finishers[i]};
        batcher_add(batcher, &rig->entries[i]);
    }
    sem_post(&rig->gate);
    solver_close(&rig->solver);

    assert_int_equal(rig->finished, PROBLEMS);
    assert_int_equal(batcher_waiting_views(batcher), 0);
    for (int i = 0; i < PROBLEMS; i++)
        for (int view = 0; view < views[i]; view++)
            assert_true(rig->entries[i].rollouts->results[view].complete);
    batcher_close(batcher);
    arena_free(&arena);
}

TEST(what_waits_goes_in_one_batch) {
    struct rig rig;
    run(&rig, 1, (const int[]){2, 1, 3}, 6);
    for (int i = 0; i < PROBLEMS; i++)
        assert_int_equal(rig.entries[i].batch_size, PROBLEMS);
}

TEST(a_problem_with_views_left_over_goes_to_the_back) {
    struct rig rig;
    run(&rig, 1, (const int[]){6, 1, 1}, 2);
    assert_int_equal(rig.finishers[0].place, 3);
    assert_int_equal(rig.entries[0].batch_size, 1);
    assert_int_equal(rig.entries[1].batch_size, 2);
}

TEST(a_view_that_is_too_large_for_a_batch_goes_alone) {
    struct rig rig;
    run(&rig, 1, (const int[]){2, 1, 1}, 0.5);
    assert_int_equal(rig.metrics.batch_size.counts[0], 4);
}

TEST(the_cpu_takes_a_large_problem_whole) {
    struct rig rig;
    run(&rig, 0, (const int[]){8, 1, 1}, 2);
    assert_int_equal(rig.metrics.batch_size.counts[0], 1);
    assert_int_equal(rig.entries[1].batch_size, 2);
}

// Holds each long batch before its rollouts, until the test lets it go.
struct traffic {
    const struct ops *own;
    sem_t long_began, long_may_end, done;
};

static struct traffic traffic;

static bool hold_long_rollouts(struct stream *stream, const struct pack *pack,
                               const struct decoder *decoder, int32_t *order,
                               const struct budget *budget) {
    if (pack->max_cities > LONG_VIEW_CITIES) {
        sem_post(&traffic.long_began);
        pool_release_core();
        sem_wait(&traffic.long_may_end);
        pool_reclaim_core();
    }
    return traffic.own->rollout(stream, pack, decoder, order, budget);
}

static void post(void *context) {
    sem_post(context);
}

TEST(long_problems_go_alone_and_leave_a_stream_to_small_ones) {
    enum { LONG = 2, CITIES = LONG_VIEW_CITIES + 1 };
    struct solver solver;
    struct metrics metrics = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct error error;
    struct arena arena = {0};
    assert_ok(solver_open(&solver, &(struct solver_options){.cores = 1}, &error), &error);
    net_close(solver.net);
    solver.net = net_open(random_weights(small_architecture(true), &arena), solver.device, &error);
    struct batcher *batcher = batcher_open(&solver, (struct batcher_options){0}, &metrics, &error);
    assert_ok(solver.net && batcher, &error);
    struct ops ops = *(traffic.own = solver.device->ops);
    ops.rollout = hold_long_rollouts;
    solver.device->ops = &ops;
    solver.device->streams = 2;
    solver.device->batch_rows = 100 * CITIES;
    sem_init(&traffic.long_began, 0, 0);
    sem_init(&traffic.long_may_end, 0, 0);
    sem_init(&traffic.done, 0, 0);

    struct point points[CITIES];
    for (int i = 0; i < CITIES; i++)
        points[i] = (struct point){i, i * i % 101};
    const struct instance large = instance_of_points(points, CITIES, METRIC_EUCLIDEAN);
    const struct instance small = instance_of_points(points, 5, METRIC_EUCLIDEAN);
    struct batch_entry entries[LONG + 1];
    for (int i = 0; i <= LONG; i++) {
        entries[i] = (struct batch_entry){.rollouts = rollouts_new(i < LONG ? &large : &small, 2, 1,
                                                                   budget_share(NULL, 1), &arena),
                                          .done = post,
                                          .context = &traffic.done};
        batcher_add(batcher, &entries[i]);
    }
    sem_wait(&traffic.long_began);
    sem_wait(&traffic.done);
    const int waiting = batcher_waiting_views(batcher);
    for (int i = 0; i < LONG; i++)
        sem_post(&traffic.long_may_end);
    solver_close(&solver);

    assert_int_equal(waiting, 2);
    assert_int_equal(metrics.batch_size.counts[0], LONG + 1);
    for (int i = 0; i <= LONG; i++)
        assert_true(entries[i].rollouts->results[1].complete);
    batcher_close(batcher);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_waits_goes_in_one_batch),
        cmocka_unit_test(a_problem_with_views_left_over_goes_to_the_back),
        cmocka_unit_test(a_view_that_is_too_large_for_a_batch_goes_alone),
        cmocka_unit_test(the_cpu_takes_a_large_problem_whole),
        cmocka_unit_test(long_problems_go_alone_and_leave_a_stream_to_small_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
