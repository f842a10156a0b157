#include "server/batcher.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "server/cost.h"
#include "server/metrics.h"
#include "server/room.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

// However little work they are. It lets a batch live on the stack.
enum { MAX_BATCH_VIEWS = 4096 };

// Seconds between looks at the device's memory.
static const double MEASURING_PERIOD = 1;

struct line {
    struct batcher *batcher;
    struct task task;
    bool submitted; // `task` has yet to take its views
    int batches;    // submitted or running
    int claims;     // batches that hold memory
    bool stalled;   // until one of those ends
    TAILQ_HEAD(, batch_entry) waiting;
    int views;
    double load;
};

struct batcher {
    struct solver *solver;
    struct metrics *metrics;
    atomic_bool failed; // `failure` is written

    pthread_mutex_t lock;
    pthread_cond_t changed; // for batches that wait to be filled
    struct batcher_options options;
    struct line lines[LANES];
    int next_line;
    int batches;
    LIST_HEAD(, batch) running;
    double next_measuring;
    struct error failure;
};

struct taken_view {
    struct batch_entry *entry; // NULL once the view has ended
    int view;
};

struct batch {
    struct batcher *batcher;
    struct net *net;
    _Atomic double pulse;
    LIST_ENTRY(batch) link;
    struct claim claim;
    size_t view_bytes; // of the largest
    int views, problems;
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

// On a GPU, a long problem has its batch to itself, and long problems leave a stream to the others.
static bool goes_alone(const struct line *line) {
    const struct batcher *batcher = line->batcher;
    return batcher->solver->device->batch_rows && line == &batcher->lines[LANE_LONG];
}

static struct line *line_of(struct batcher *batcher, const struct batch_entry *entry) {
    bool is_long = batcher->solver->device->batch_rows && net_runs_long(entry->rollouts);
    return &batcher->lines[is_long ? LANE_LONG : entry->lane];
}

static bool is_due(const struct line *line) {
    int streams = line->batcher->solver->device->streams;
    return line->views > 0 && !line->submitted && !line->stalled &&
           (streams == 0 || line->batcher->batches < streams) &&
           (!goes_alone(line) || line->batches < MAX(streams - 1, 1));
}

// A GPU's batches need a core only briefly.
static void submit_if_due(struct batcher *batcher) {
    for (int i = 0, first = batcher->next_line; i < LANES; i++) {
        const enum lane lane = (first + i) % LANES;
        struct line *line = &batcher->lines[lane];
        if (!is_due(line))
            continue;
        line->submitted = true;
        line->batches++;
        batcher->batches++;
        batcher->next_line = (int)lane + 1;
        line->task.lane = batcher->solver->device->streams ? LANE_SHORT : lane;
        pool_submit(batcher->solver->pool, &line->task);
    }
}

static void count_waiting(struct line *line, const struct batch_entry *entry, int views) {
    line->views += views;
    line->load += views * view_load(line->batcher, entry->rollouts);
}

static void end_views(struct batcher *batcher, struct batch_entry *entry, int views) {
    entry->lost = batcher->failed;
    entry->unfinished -= views;
    if (entry->unfinished == 0)
        entry->done(entry->context);
}

static void end_wait(struct line *line, struct batch_entry *entry) {
    int left = entry->rollouts->views - entry->next_view;
    TAILQ_REMOVE(&line->waiting, entry, link);
    count_waiting(line, entry, -left);
    end_views(line->batcher, entry, left);
}

static bool is_full(const struct line *line) {
    return line->views >= MAX_BATCH_VIEWS || line->load >= full_load(line->batcher);
}

static void wait_to_fill(struct line *line) {
    struct batcher *batcher = line->batcher;
    while (line->views > 0 && !is_full(line)) {
        const struct batch_entry *first = TAILQ_FIRST(&line->waiting);
        double until = first->joined + batcher->options.wait;
        if (first->next_view > 0 || clock_now() >= until)
            return;
        const struct timespec time = clock_timespec(until);
        pool_release_core();
        pthread_cond_timedwait(&batcher->changed, &batcher->lock, &time);
        pool_reclaim_core();
    }
}

static bool claim_memory(struct line *line, struct batch *batch, const struct batch_entry *entry,
                         int views) {
    const struct batcher *batcher = line->batcher;
    batch->view_bytes = MAX(batch->view_bytes, rollouts_view_bytes(entry->rollouts));
    batch->claim.is_long = entry->lane > LANE_SHORT;
    const size_t bytes =
        cost_rollout_bytes(batcher->solver, batch->views + views, batch->view_bytes);
    return bytes == 0 || !batch->claim.room ||
           claim_for_batch(&batch->claim, bytes, line->claims > 0);
}

// With no memory even to begin, a line waits for its own batches to end, but for nothing else.
static void stall_or_refuse(struct line *line, struct batch_entry *first) {
    line->stalled = line->claims > 0;
    if (line->stalled)
        return;
    first->refused = true;
    end_wait(line, first);
}

// A problem with views left over goes to the back, so that a large one holds nobody up. The CPU
// shares its time among batches, so it takes its first problem whole: in many batches, all the
// views would advance together, and none soon have a tour.
static void take_views(struct line *line, struct batch *batch) {
    const struct batcher *batcher = line->batcher;
    double room = full_load(batcher);
    for (struct batch_entry *entry; (entry = TAILQ_FIRST(&line->waiting));) {
        double load = view_load(batcher, entry->rollouts);
        int left = entry->rollouts->views - entry->next_view;
        int fit = (int)fmin(room / load, MIN(left, MAX_BATCH_VIEWS - batch->views));
        int least = batcher->solver->device->streams > 0 ? 1 : left;
        int views = batch->views == 0 ? MAX(fit, least) : fit;
        if (views <= 0)
            return;
        if (!claim_memory(line, batch, entry, views)) {
            if (batch->views == 0)
                stall_or_refuse(line, entry);
            return;
        }
        for (int i = 0; i < views; i++)
            batch->taken[batch->views++] = (struct taken_view){entry, entry->next_view++};
        batch->problems++;
        room -= views * load;
        count_waiting(line, entry, -views);
        TAILQ_REMOVE(&line->waiting, entry, link);
        if (views < left)
            TAILQ_INSERT_TAIL(&line->waiting, entry, link);
        if (views < left || goes_alone(line))
            return;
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

static void end_taken_view(struct batcher *batcher, struct taken_view *taken) {
    if (taken->entry)
        end_views(batcher, taken->entry, 1);
    taken->entry = NULL;
}

static void end_hopeless_waits(struct batcher *batcher) {
    for (struct line *line = batcher->lines; line < batcher->lines + LANES; line++)
        for (struct batch_entry *entry = TAILQ_FIRST(&line->waiting), *next; entry; entry = next) {
            next = TAILQ_NEXT(entry, link);
            if (!batcher->failed && !budget_spent(&entry->rollouts->budget))
                continue;
            end_wait(line, entry);
            pthread_cond_broadcast(&batcher->changed);
        }
}

// It does not wait for the running batches, which may never end.
static void give_up_device(struct batcher *batcher, const struct error *failure) {
    if (batcher->failed)
        return;
    batcher->failure = *failure;
    batcher->failed = true;
    pool_write_off(batcher->solver->pool, batcher->batches);
    for (struct batch *batch = LIST_FIRST(&batcher->running); batch; batch = LIST_NEXT(batch, link))
        for (int i = 0; i < batch->views; i++)
            end_taken_view(batcher, &batch->taken[i]);
    end_hopeless_waits(batcher);
}

static void on_view_done(void *context, int index) {
    struct batch *batch = context;
    const struct view_task *task = &batch->tasks[index];
    const struct error *error = &task->rollouts->results[task->view].error;
    pthread_mutex_lock(&batch->batcher->lock);
    if (error->kind == ERROR_DEVICE)
        give_up_device(batch->batcher, error);
    end_taken_view(batch->batcher, &batch->taken[index]);
    pthread_mutex_unlock(&batch->batcher->lock);
}

// Returns the net if it is time to close it.
static struct net *unless_in_use(const struct batcher *batcher, struct net *net) {
    for (struct batch *batch = LIST_FIRST(&batcher->running); batch; batch = LIST_NEXT(batch, link))
        if (batch->net == net)
            return NULL;
    return net == batcher->solver->net ? NULL : net;
}

// Returns whether the device's memory is to be measured.
static bool begin_batch(struct line *line, struct batch *batch) {
    struct batcher *batcher = line->batcher;
    batch->batcher = batcher;
    batch->claim = (struct claim){.room = batcher->options.room};
    batch->view_bytes = batch->views = batch->problems = 0;
    pthread_mutex_lock(&batcher->lock);
    wait_to_fill(line);
    take_views(line, batch);
    line->claims += batch->claim.bytes > 0;
    arrange(batch);
    const double now = clock_now();
    batch->net = batcher->solver->net;
    batch->pulse = now;
    LIST_INSERT_HEAD(&batcher->running, batch, link);
    line->submitted = false;
    submit_if_due(batcher);
    const bool measure = now >= batcher->next_measuring;
    if (measure)
        batcher->next_measuring = now + MEASURING_PERIOD;
    pthread_mutex_unlock(&batcher->lock);
    return measure;
}

static void end_batch(struct line *line, struct batch *batch) {
    struct batcher *batcher = line->batcher;
    pthread_mutex_lock(&batcher->lock);
    LIST_REMOVE(batch, link);
    if (batch->claim.bytes > 0) {
        claim_set(&batch->claim, 0);
        line->claims--;
        line->stalled = false;
    }
    line->batches--;
    batcher->batches--;
    submit_if_due(batcher);
    struct net *replaced = unless_in_use(batcher, batch->net);
    pthread_mutex_unlock(&batcher->lock);
    net_close(replaced);
}

static void run_batch(void *context) {
    struct line *line = context;
    const struct batcher *batcher = line->batcher;
    struct batch batch; // too large to zero for nothing
    const bool measure = begin_batch(line, &batch);
    pool_show_pulse(&batch.pulse);
    if (batch.views > 0) {
        metrics_count_batch(batcher->metrics, batch.problems);
        net_roll_out(batch.net, batcher->solver->pool, batch.tasks, batch.views, on_view_done,
                     &batch);
    }
    if (measure)
        metrics_measure_device(batcher->metrics, batcher->solver->device);
    pool_show_pulse(NULL);
    end_batch(line, &batch);
}

struct batcher *batcher_open(struct solver *solver, struct batcher_options options,
                             struct metrics *metrics, struct error *error) {
    struct batcher *batcher = malloc(sizeof *batcher);
    if (!batcher) {
        error_no_memory(error);
        return NULL;
    }
    *batcher = (struct batcher){.solver = solver,
                                .metrics = metrics,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .options = options};
    for (struct line *line = batcher->lines; line < batcher->lines + LANES; line++) {
        *line = (struct line){.batcher = batcher, .task = {.run = run_batch, .context = line}};
        TAILQ_INIT(&line->waiting);
    }
    clock_condition_init(&batcher->changed);
    metrics_measure_device(metrics, solver->device);
    return batcher;
}

void batcher_close(struct batcher *batcher) {
    free(batcher);
}

void batcher_add(struct batcher *batcher, struct batch_entry *entry) {
    entry->joined = clock_now();
    entry->unfinished = entry->rollouts->views;
    struct line *line = line_of(batcher, entry);
    pthread_mutex_lock(&batcher->lock);
    TAILQ_INSERT_TAIL(&line->waiting, entry, link);
    count_waiting(line, entry, entry->unfinished);
    if (batcher->failed)
        end_hopeless_waits(batcher);
    if (is_full(line))
        pthread_cond_broadcast(&batcher->changed);
    submit_if_due(batcher);
    pthread_mutex_unlock(&batcher->lock);
}

static void give_up_if_hung(struct batcher *batcher) {
    const double timeout = batcher->options.timeout, now = clock_now();
    for (struct batch *batch = LIST_FIRST(&batcher->running); batch; batch = LIST_NEXT(batch, link))
        if (now > batch->pulse + timeout) {
            struct error error;
            error_set(&error, ERROR_DEVICE, "the device has not responded for %g s", timeout);
            give_up_device(batcher, &error);
        }
}

// As in pool_expire(), those that have waited half of their time go behind the others.
static void put_stale_last(struct line *line) {
    const double now = clock_now();
    TAILQ_HEAD(, batch_entry) stale = TAILQ_HEAD_INITIALIZER(stale);
    for (struct batch_entry *entry = TAILQ_FIRST(&line->waiting), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (entry->next_view == 0 && now > (entry->joined + entry->rollouts->budget.deadline) / 2) {
            TAILQ_REMOVE(&line->waiting, entry, link);
            TAILQ_INSERT_TAIL(&stale, entry, link);
        }
    }
    TAILQ_CONCAT(&line->waiting, &stale, link);
}

void batcher_sweep(struct batcher *batcher) {
    pthread_mutex_lock(&batcher->lock);
    if (batcher->solver->device->streams > 0)
        give_up_if_hung(batcher);
    end_hopeless_waits(batcher);
    for (int i = 0; i < LANES; i++)
        put_stale_last(&batcher->lines[i]);
    pthread_mutex_unlock(&batcher->lock);
}

const struct error *batcher_failure(struct batcher *batcher) {
    return batcher->failed ? &batcher->failure : NULL;
}

void batcher_replace_net(struct batcher *batcher, struct net *net) {
    pthread_mutex_lock(&batcher->lock);
    struct net *replaced = batcher->solver->net;
    batcher->solver->net = net;
    replaced = unless_in_use(batcher, replaced);
    pthread_mutex_unlock(&batcher->lock);
    net_close(replaced);
    metrics_measure_device(batcher->metrics, batcher->solver->device);
}

void batcher_hurry(struct batcher *batcher) {
    pthread_mutex_lock(&batcher->lock);
    batcher->options.wait = 0;
    pthread_cond_broadcast(&batcher->changed);
    pthread_mutex_unlock(&batcher->lock);
}

int batcher_waiting_views(struct batcher *batcher) {
    int views = 0;
    pthread_mutex_lock(&batcher->lock);
    for (int i = 0; i < LANES; i++)
        views += batcher->lines[i].views;
    pthread_mutex_unlock(&batcher->lock);
    return views;
}
