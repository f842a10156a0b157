// The problems of one POST /solve/batch. They get tickets as there is room, a few at a time, so
// that each has its time limit to itself and other requests have their turn.
#pragma once

#include "server/ticket.h"

// The caller sets the first group of fields and zeroes the others. `done` comes on any thread and
// must be quick. From then on the bundle is the caller's again, and so is freeing `reply`.
struct bundle {
    struct service *service;
    struct input input;
    enum lane least; // as for a ticket
    struct place *place;
    const atomic_bool *cancel;
    void (*done)(void *context);
    void *context;

    enum failure failure; // of the batch as a whole
    struct buffer reply;
    int count;
    bool pinned; // as one of its tickets was

    struct task task;
    struct claim claim;
    struct arena arena;
    const struct span *problems; // [count]
    struct ticket *tickets;      // [count]
    int *waiting;                // [count]: a stack of the problems that have yet to get a ticket
    pthread_mutex_t lock;
    int waiting_count, under_way;
    int most_under_way; // that there has been memory for
    int rolling;        // tickets that are with the batcher
    double rolling_work;
};

void bundle_submit(struct bundle *bundle);
