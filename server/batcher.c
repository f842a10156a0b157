#include "server/batcher.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "server/metrics.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

// However little work they are. It lets a batch live on the stack.
enum { MAX_BATCH_VIEWS = 4096 };

struct batcher {
    const struct solver *solver;
    struct metrics *metrics;
    struct task task;

    pthread_mutex_t lock;
    pthread_cond_t changed; // for a batch that waits to be filled
    double wait;
    TAILQ_HEAD(, batch_entry) waiting;
    int waiting_views, waiting_long_views;
    double waiting_load;
    bool submitted;            // `task` has yet to take its views
    int running, running_long; // batches
};

struct taken_view {
    struct batch_entry *entry;
    int view;
};

struct batch {
    struct batcher *batcher;
    int views, problems;
    bool is_long;
    struct taken_view taken[MAX_BATCH_VIEWS];
    struct view_task tasks[MAX_BATCH_VIEWS]; // the same views, as the network takes them
};

// A view's part in a batch, and a whole batch, in the device's own unit.
static double view_load(const struct batcher *batcher, const struct rollouts *rollouts) {
    return batcher->solver->device->batch_rows ? rollouts->instance->n
                                               : rollouts_view_work(rollouts);
}

static double full_load(const struct batcher *batcher) {
    const struct device *device = batcher->solver->device;
    return device->batch_rows ? device->batch_rows : device->batch_work;
}

static bool is_long(const struct batcher *batcher, const struct batch_entry *entry) {
    return batcher->solver->device->batch_rows && net_runs_long(entry->rollouts);
}

// Long problems leave one stream to the others.
static bool long_may_run(const struct batcher *batcher) {
    return batcher->running_long < MAX(batcher->solver->device->streams - 1, 1);
}

static void submit_if_due(struct batcher *batcher) {
    int streams = batcher->solver->device->streams;
    int held_views = long_may_run(batcher) ? 0 : batcher->waiting_long_views;
    if (batcher->waiting_views == held_views || batcher->submitted ||
        (streams > 0 && batcher->running >= streams))
        return;
    batcher->submitted = true;
    pool_submit(batcher->solver->pool, &batcher->task);
}

static void count_waiting(struct batcher *batcher, const struct batch_entry *entry, int views) {
    batcher->waiting_views += views;
    batcher->waiting_long_views += is_long(batcher, entry) ? views : 0;
    batcher->waiting_load += views * view_load(batcher, entry->rollouts);
}

static bool is_full(const struct batcher *batcher) {
    return batcher->waiting_views >= MAX_BATCH_VIEWS || batcher->waiting_load >= full_load(batcher);
}

static void wait_to_fill(struct batcher *batcher) {
    while (batcher->waiting_views > 0 && !is_full(batcher)) {
        const struct batch_entry *first = TAILQ_FIRST(&batcher->waiting);
        double until = first->joined + batcher->wait;
        if (first->next_view > 0 || clock_now() >= until)
            return;
        const struct timespec time = {(time_t)until, (long)(1e9 * (until - floor(until)))};
        pool_release_core();
        pthread_cond_timedwait(&batcher->changed, &batcher->lock, &time);
        pool_reclaim_core();
    }
}

// A problem with views left over goes to the back, so that a large one holds nobody up. A long one
// has its batch to itself. The CPU shares its time among batches, so it takes its first problem
// whole: in many batches, all the views would advance together, and none soon have a tour.
static void take_views(struct batcher *batcher, struct batch *batch) {
    double room = full_load(batcher);
    for (struct batch_entry *entry = TAILQ_FIRST(&batcher->waiting), *next;
         entry && !batch->is_long; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (is_long(batcher, entry) && (batch->views > 0 || !long_may_run(batcher)))
            continue;
        batch->is_long = is_long(batcher, entry);
        double load = view_load(batcher, entry->rollouts);
        int left = entry->rollouts->views - entry->next_view;
        int fit = (int)fmin(room / load, MIN(left, MAX_BATCH_VIEWS - batch->views));
        int least = batcher->solver->device->streams > 0 ? 1 : left;
        int views = batch->views == 0 ? MAX(fit, least) : fit;
        if (views <= 0)
            return;
        for (int i = 0; i < views; i++)
            batch->taken[batch->views++] = (struct taken_view){entry, entry->next_view++};
        batch->problems++;
        room -= views * load;
        count_waiting(batcher, entry, -views);
        TAILQ_REMOVE(&batcher->waiting, entry, link);
        if (views < left) {
            TAILQ_INSERT_TAIL(&batcher->waiting, entry, link);
            return;
        }
    }
}

static int by_work(const void *left, const void *right) {
    double a = rollouts_view_work(((const struct taken_view *)left)->entry->rollouts);
    double b = rollouts_view_work(((const struct taken_view *)right)->entry->rollouts);
    return (a > b) - (a < b);
}

// The CPU runs a batch's views in order, so the small ones go first.
static void arrange(struct batch *batch) {
    qsort(batch->taken, batch->views, sizeof *batch->taken, by_work);
    double now = clock_now();
    for (int i = 0; i < batch->views; i++) {
        struct batch_entry *entry = batch->taken[i].entry;
        batch->tasks[i] = (struct view_task){entry->rollouts, batch->taken[i].view};
        entry->batch_size = MAX(entry->batch_size, batch->problems);
        if (entry->began == 0)
            entry->began = now;
    }
}

static void end_views(struct batch_entry *entry, int views) {
    entry->unfinished -= views;
    if (entry->unfinished == 0)
        entry->done(entry->context);
}

static void on_view_done(void *context, int index) {
    struct batch *batch = context;
    pthread_mutex_lock(&batch->batcher->lock);
    end_views(batch->taken[index].entry, 1);
    pthread_mutex_unlock(&batch->batcher->lock);
}

static void run_batch(void *context) {
    struct batcher *batcher = context;
    struct batch batch; // too large to zero for nothing
    batch.batcher = batcher;
    batch.views = batch.problems = 0;
    batch.is_long = false;

    pthread_mutex_lock(&batcher->lock);
    wait_to_fill(batcher);
    take_views(batcher, &batch);
    arrange(&batch);
    batcher->submitted = false;
    batcher->running++;
    batcher->running_long += batch.is_long;
    submit_if_due(batcher);
    pthread_mutex_unlock(&batcher->lock);

    if (batch.views > 0) {
        metrics_count_batch(batcher->metrics, batch.problems);
        net_roll_out(batcher->solver->net, batcher->solver->pool, batch.tasks, batch.views,
                     on_view_done, &batch);
    }

    pthread_mutex_lock(&batcher->lock);
    batcher->running--;
    batcher->running_long -= batch.is_long;
    submit_if_due(batcher);
    pthread_mutex_unlock(&batcher->lock);
}

struct batcher *batcher_open(const struct solver *solver, double wait, struct metrics *metrics,
                             struct error *error) {
    struct batcher *batcher = malloc(sizeof *batcher);
    if (!batcher) {
        error_no_memory(error);
        return NULL;
    }
    *batcher = (struct batcher){.solver = solver,
                                .metrics = metrics,
                                .task = {.run = run_batch, .context = batcher},
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .wait = wait};
    TAILQ_INIT(&batcher->waiting);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&batcher->changed, &monotonic);
    return batcher;
}

void batcher_close(struct batcher *batcher) {
    free(batcher);
}

void batcher_add(struct batcher *batcher, struct batch_entry *entry) {
    entry->joined = clock_now();
    entry->unfinished = entry->rollouts->views;
    pthread_mutex_lock(&batcher->lock);
    TAILQ_INSERT_TAIL(&batcher->waiting, entry, link);
    count_waiting(batcher, entry, entry->unfinished);
    if (is_full(batcher))
        pthread_cond_signal(&batcher->changed);
    submit_if_due(batcher);
    pthread_mutex_unlock(&batcher->lock);
}

void batcher_sweep(struct batcher *batcher) {
    pthread_mutex_lock(&batcher->lock);
    for (struct batch_entry *entry = TAILQ_FIRST(&batcher->waiting), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (!budget_spent(&entry->rollouts->budget))
            continue;
        int left = entry->rollouts->views - entry->next_view;
        TAILQ_REMOVE(&batcher->waiting, entry, link);
        count_waiting(batcher, entry, -left);
        end_views(entry, left);
        pthread_cond_signal(&batcher->changed);
    }
    pthread_mutex_unlock(&batcher->lock);
}

void batcher_hurry(struct batcher *batcher) {
    pthread_mutex_lock(&batcher->lock);
    batcher->wait = 0;
    pthread_cond_signal(&batcher->changed);
    pthread_mutex_unlock(&batcher->lock);
}

int batcher_waiting_views(struct batcher *batcher) {
    pthread_mutex_lock(&batcher->lock);
    int views = batcher->waiting_views;
    pthread_mutex_unlock(&batcher->lock);
    return views;
}
