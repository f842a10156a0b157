#include "core/net/net.h"

#include "core/base/macros.h"
#include "core/net/run.h"

#include <pthread.h>
#include <stdlib.h>

// The CPU keeps a pass for reuse only up to this size, so that an idle process stays small.
enum { KEPT_PASS_BYTES = 4 << 20 };

struct net {
    struct model model;
    pthread_mutex_t lock;
    struct pass *spare;
    int spare_count;
};

static void keep_pass(struct net *net, struct pass *pass) {
    pass->next_spare = net->spare;
    net->spare = pass;
    net->spare_count++;
}

// Allocating stalls all of a GPU's streams. On a card that is short of memory, it is left for
// later.
static void reserve_passes(struct net *net) {
    const struct device *device = net->model.device;
    const int rows = MAX(device->batch_rows, MAX_CITIES);
    const struct pack full = {
        .count = rows / 2,
        .rows = rows,
        .tours = rows,
        .cells = MAX(rows * LONG_VIEW_CITIES, MIN(rows, MAX_VIEWS * MAX_CITIES) * MAX_CITIES)};
    while (net->spare_count < device->streams) {
        struct error error;
        struct pass *pass = pass_open(&net->model, false, &error);
        if (!pass || !pass_reserve(pass, &full, &error)) {
            pass_close(pass);
            return;
        }
        keep_pass(net, pass);
    }
}

bool net_runs_long(const struct rollouts *rollouts) {
    return rollouts->instance->n > LONG_VIEW_CITIES || !rollouts_plain(rollouts);
}

struct net *net_open(const struct weights *weights, struct device *device, struct error *error) {
    struct net *net = calloc(1, sizeof *net);
    if (!net) {
        error_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&net->lock, NULL);
    if (!model_open(&net->model, weights, device, error)) {
        free(net);
        return NULL;
    }
    if (device->batch_rows)
        reserve_passes(net);
    return net;
}

void net_close(struct net *net) {
    if (!net)
        return;
    while (net->spare) {
        struct pass *pass = net->spare;
        net->spare = pass->next_spare;
        pass_close(pass);
    }
    model_close(&net->model);
    free(net);
}

static struct pass *borrow_pass(struct net *net, struct error *error) {
    pthread_mutex_lock(&net->lock);
    struct pass *pass = net->spare;
    if (pass) {
        net->spare = pass->next_spare;
        net->spare_count--;
    }
    pthread_mutex_unlock(&net->lock);
    return pass ? pass : pass_open(&net->model, false, error);
}

static void return_pass(struct net *net, struct pass *pass, int cores) {
    int streams = net->model.device->streams;
    pthread_mutex_lock(&net->lock);
    bool keep = streams ? net->spare_count < streams
                        : net->spare_count < cores && pass->device_block.size <= KEPT_PASS_BYTES;
    if (keep)
        keep_pass(net, pass);
    pthread_mutex_unlock(&net->lock);
    if (!keep)
        pass_close(pass);
}

static void run_or_split(struct net *net, int cores, const struct view_task *tasks, int count) {
    if (!rollouts_wanted(tasks, count))
        return;
    struct error error;
    struct pass *pass = borrow_pass(net, &error);
    if (pass && run_pack(pass, tasks, count, &error)) {
        return_pass(net, pass, cores);
        return;
    }
    pass_close(pass);
    if (error.kind == ERROR_MEMORY && count > 1) {
        run_or_split(net, cores, tasks, count / 2);
        run_or_split(net, cores, tasks + count / 2, count - count / 2);
        return;
    }
    for (int i = 0; i < count; i++)
        tasks[i].rollouts->results[tasks[i].view].error = error;
}

struct batch {
    struct net *net;
    int cores;
    const struct view_task *tasks;
    int share; // the tasks of one call: one on the CPU, and all on a GPU
    void (*done)(void *context, int index);
    void *context;
};

// How many of the tasks, from the first on, may share its pack.
static int pack_length(const struct view_task *tasks, int count) {
    const struct rollouts *first = tasks->rollouts;
    int length = 1;
    while (length < count && (tasks[length].rollouts == first ||
                              (rollouts_plain(first) && rollouts_plain(tasks[length].rollouts))))
        length++;
    return length;
}

static void roll_out_share(void *context, int index, int slot) {
    (void)slot;
    const struct batch *batch = context;
    int first = index * batch->share, count = batch->share;
    for (int begin = first, length = 0; begin < first + count; begin += length) {
        length = pack_length(batch->tasks + begin, first + count - begin);
        run_or_split(batch->net, batch->cores, batch->tasks + begin, length);
    }
    for (int i = 0; batch->done && i < count; i++)
        batch->done(batch->context, first + i);
}

void net_roll_out(struct net *net, struct pool *pool, const struct view_task *tasks, int count,
                  void (*done)(void *context, int index), void *context) {
    int share = net->model.device->streams ? MAX(count, 1) : 1;
    struct batch batch = {net, pool_cores(pool), tasks, share, done, context};
    pool_for(pool, count / share, roll_out_share, &batch);
}

void net_roll_out_all(struct net *net, struct pool *pool, struct rollouts *rollouts) {
    struct view_task tasks[MAX_VIEWS];
    for (int view = 0; view < rollouts->views; view++)
        tasks[view] = (struct view_task){rollouts, view};
    net_roll_out(net, pool, tasks, rollouts->views, NULL, NULL);
}
