// Gathers the views of many problems into batches for the device.
//
// A batch is a task on the pool. It is submitted as soon as a view waits and the device has room,
// and takes its views only when it begins. So a lone problem waits for nothing, and batches grow
// with the load. Each of the pool's lanes has a line of its own here, and the lines take turns. Any
// thread may call these functions.
#pragma once

#include "core/solver.h"

#include <sys/queue.h>

struct batcher;
struct metrics;
struct room;

// One problem's rollouts. The caller sets the first four fields and zeroes the others, and keeps
// the entry alive until `done`. That is called on any thread, and must not call the batcher.
struct batch_entry {
    struct rollouts *rollouts;
    enum lane lane;
    void (*done)(void *context);
    void *context;

    double joined, began; // on clock_now(); `began` stays 0 if no view was run
    int batch_size;       // the problems in the largest batch that it was in

    // The device has failed, and the results must not be read. If it had begun, a thread that is
    // stuck may yet use the entry, its rollouts and all that they point to, so none may be freed.
    bool lost;

    bool refused; // others' claims left no memory for some of its views

    int next_view, unfinished; // the batcher's
    TAILQ_ENTRY(batch_entry) link;
};

struct batcher_options {
    double wait;    // seconds that the first problem of a batch which is not full waits for others
    double timeout; // seconds after which a device with streams that does not respond has failed
    struct room *room; // optional: where a batch on the CPU claims its memory, as it begins
};

struct batcher *batcher_open(struct solver *solver, struct batcher_options options,
                             struct metrics *metrics, struct error *error);

// Only after the solver's pool has been closed.
void batcher_close(struct batcher *batcher);

void batcher_add(struct batcher *batcher, struct batch_entry *entry);

// Gives up the waiting views whose budget is spent, and a device that hangs. Not to be called from
// the pool.
void batcher_sweep(struct batcher *batcher);

// Why the device has failed, which only a restart mends; or NULL. Every entry is then lost.
const struct error *batcher_failure(struct batcher *batcher);

// Takes the net for the solver's. The old one is closed when its last batch has ended.
void batcher_replace_net(struct batcher *batcher, struct net *net);

// From now on no batch waits to be filled.
void batcher_hurry(struct batcher *batcher);

int batcher_waiting_views(struct batcher *batcher);
