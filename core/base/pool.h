// Runs tasks on a fixed number of cores, without letting long tasks hold up short ones.
//
// There are more threads than cores, and a thread runs only while it holds a core. A task that has
// run for a slice of time is parked at its next budget_spent() if other work is waiting, and its
// core goes to that work. Any thread may call these functions.
#pragma once

#include "core/base/error.h"

#include <stdatomic.h>

struct pool;

// Each lane has threads of its own, so no number of tasks in one keeps another's from beginning.
// Busy lanes share the cores, and the shorter get more. A task that runs far longer than its lane
// is meant for moves on to the next.
enum lane { LANE_SHORT, LANE_MEDIUM, LANE_LONG, LANES };

// For a task that is expected to take this many seconds.
enum lane lane_for(double seconds);

// The submitter owns a task, and keeps it alive until `run` has begun.
struct task {
    void (*run)(void *context);
    void *context;
    enum lane lane;
    bool expired;

    const atomic_bool *cancel; // optional; with it, the task may expire: see pool_expire()
    double expiry;             // on clock_now()

    double stale; // the pool's, like `next`
    struct task *next;
};

struct pool *pool_open(int cores, struct error *error);

// Waits for all tasks, those that they submit included. Not to be called from a task.
void pool_close(struct pool *pool);

// A NULL pool, here and in pool_for(), stands for the calling thread alone.
int pool_cores(const struct pool *pool);

// The tasks of a lane begin in the order of their submission.
void pool_submit(struct pool *pool, struct task *task);

// Marks the waiting tasks that are cancelled or past their expiry, and has them begin next, so that
// they can give up. Those that have waited half of the way there go behind the others: in plain
// order, every task of a queue that is too long would begin with no time left.
void pool_expire(struct pool *pool);

// Calls `body` for each index below `count`, on the caller and on any cores that are free, and
// returns when all calls have. `slot` is below pool_cores(), and no two calls that overlap have the
// same one, so it can choose scratch memory.
void pool_for(struct pool *pool, int count, void (*body)(void *context, int index, int slot),
              void *context);

// Bracket a wait that needs no core, such as for a GPU. They nest, and do nothing outside a task.
void pool_release_core(void);
void pool_reclaim_core(void);

// Has the calling task write the time to `pulse` as each of its waits ends and as it computes,
// until that is NULL again. Another thread can then tell a wait that never ends from long work.
void pool_show_pulse(_Atomic double *pulse);

// Makes up for this many tasks that may be stuck for good, each holding a core.
void pool_write_off(struct pool *pool, int tasks);

// For budget_spent(): parks the calling task if its turn is over, until `deadline` at the latest.
// Returns the time.
double pool_yield(double now, double deadline);
