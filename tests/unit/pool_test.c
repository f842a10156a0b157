#include "core/base/budget.h"
#include "core/base/clock.h"
#include "core/base/pool.h"
#include "tests/unit/test.h"

#include <math.h>
#include <semaphore.h>

enum { CORES = 3, OUTER = 40, INNER = 50 };

struct grid {
    struct pool *pool;
    int visits[OUTER][INNER];
    atomic_int in_slot[CORES], clashes;
};

static void visit_cell(void *context, int index, int slot) {
    (void)slot;
    ((int *)context)[index]++;
}

static void visit_row(void *context, int index, int slot) {
    struct grid *grid = context;
    grid->clashes += grid->in_slot[slot]++ != 0;
    pool_for(grid->pool, INNER, visit_cell, grid->visits[index]);
    grid->in_slot[slot]--;
}

TEST(nested_loops_visit_each_index_once) {
    struct grid grid = {.pool = pool_open(CORES, &(struct error){0})};
    for (int round = 0; round < 20; round++)
        pool_for(grid.pool, OUTER, visit_row, &grid);
    pool_close(grid.pool);
    assert_int_equal(grid.clashes, 0);
    for (int i = 0; i < OUTER * INNER; i++)
        assert_int_equal(grid.visits[i / INNER][i % INNER], 20);
}

static void work_until_spent(void *context) {
    while (!budget_spent(context))
        continue;
}

static void cancel(void *context) {
    *(atomic_bool *)context = true;
}

// The long tasks end only when the short one, which is behind them, has run.
TEST(a_short_task_passes_long_ones) {
    atomic_bool cancelled = false;
    struct budget budget = {clock_now() + 600, &cancelled};
    struct task tasks[] = {{.run = work_until_spent, .context = &budget},
                           {.run = work_until_spent, .context = &budget},
                           {.run = cancel, .context = &cancelled}};
    struct pool *pool = pool_open(1, &(struct error){0});
    for (int i = 0; i < 3; i++)
        pool_submit(pool, &tasks[i]);
    pool_close(pool);
    assert_true(clock_now() < budget.deadline);
}

struct hog {
    struct budget budget;
    atomic_bool finished;
};

static void finish_when_spent(void *context) {
    struct hog *hog = context;
    work_until_spent(&hog->budget);
    hog->finished = true;
}

static void hold_core_until_finished(void *context) {
    struct hog *hog = context;
    while (!hog->finished)
        continue;
}

// The second task never yields, and ends only after the first has.
TEST(a_parked_task_wakes_at_its_deadline) {
    struct hog hog = {.budget = {.deadline = clock_now() + 0.05}};
    struct task tasks[] = {{.run = finish_when_spent, .context = &hog},
                           {.run = hold_core_until_finished, .context = &hog}};
    struct pool *pool = pool_open(1, &(struct error){0});
    pool_submit(pool, &tasks[0]);
    pool_submit(pool, &tasks[1]);
    pool_close(pool);
    assert_true(hog.finished);
}

// More than any lane has threads for.
enum { CROWD = 400 };

TEST(a_short_task_passes_any_number_of_long_ones) {
    for (enum lane lane = LANE_MEDIUM; lane < LANES; lane++) {
        atomic_bool cancelled = false;
        struct budget budget = {INFINITY, &cancelled};
        struct task crowd[CROWD], last = {.run = cancel, .context = &cancelled};
        struct pool *pool = pool_open(1, &(struct error){0});
        for (int i = 0; i < CROWD; i++) {
            crowd[i] = (struct task){.run = work_until_spent, .context = &budget, .lane = lane};
            pool_submit(pool, &crowd[i]);
        }
        pool_submit(pool, &last);
        pool_close(pool);
        assert_true(cancelled);
    }
}

struct stream_of_tasks {
    struct pool *pool;
    struct task task;
    atomic_bool cancelled;
};

static void submit_again(void *context) {
    struct stream_of_tasks *stream = context;
    if (!stream->cancelled)
        pool_submit(stream->pool, &stream->task);
}

TEST(endless_short_tasks_leave_a_share_to_a_long_one) {
    struct stream_of_tasks stream = {.pool = pool_open(1, &(struct error){0})};
    stream.task = (struct task){.run = submit_again, .context = &stream};
    struct task last = {.run = cancel, .context = &stream.cancelled, .lane = LANE_LONG};
    pool_submit(stream.pool, &stream.task);
    pool_submit(stream.pool, &last);
    pool_close(stream.pool);
    assert_true(stream.cancelled);
}

struct runner {
    struct task task;
    atomic_int *finished;
    int place;
};

static void note_place(void *context) {
    struct runner *runner = context;
    runner->place = ++*runner->finished;
}

static void hold_core(void *context) {
    sem_wait(context);
}

TEST(expired_tasks_go_first_and_stale_ones_last) {
    enum { STALE, FRESH, EXPIRED, RUNNERS };
    sem_t gate;
    sem_init(&gate, 0, 0);
    struct task holder = {.run = hold_core, .context = &gate};
    struct pool *pool = pool_open(1, &(struct error){0});
    pool_submit(pool, &holder);
    atomic_int finished = 0;
    const atomic_bool never = false;
    struct runner runners[RUNNERS];
    for (int i = 0; i < RUNNERS; i++) {
        const struct task task = {.run = note_place,
                                  .context = &runners[i],
                                  .cancel = &never,
                                  .expiry = i == EXPIRED ? 0 : clock_now() + 1000};
        runners[i] = (struct runner){.task = task, .finished = &finished};
        pool_submit(pool, &runners[i].task);
    }
    runners[STALE].task.stale = 0;
    pool_expire(pool);
    sem_post(&gate);
    pool_close(pool);
    for (int i = 0; i < RUNNERS; i++) {
        assert_int_equal(runners[i].place, RUNNERS - i);
        assert_int_equal(runners[i].task.expired, i == EXPIRED);
    }
}

TEST(a_share_of_a_budget_ends_sooner) {
    assert_true(isinf(budget_share(&(struct budget){.deadline = INFINITY}, 0.5).deadline));
    struct budget whole = {.deadline = clock_now() + 1000};
    assert_near(whole.deadline - budget_share(&whole, 0.25).deadline, 750, 0.1);
    struct budget past = budget_share(&(struct budget){.deadline = clock_now() - 1}, 0.5);
    assert_true(budget_spent(&past));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops_visit_each_index_once),
        cmocka_unit_test(a_short_task_passes_long_ones),
        cmocka_unit_test(a_parked_task_wakes_at_its_deadline),
        cmocka_unit_test(a_short_task_passes_any_number_of_long_ones),
        cmocka_unit_test(endless_short_tasks_leave_a_share_to_a_long_one),
        cmocka_unit_test(expired_tasks_go_first_and_stale_ones_last),
        cmocka_unit_test(a_share_of_a_budget_ends_sooner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
