// One problem on its way from text to text: read on the pool, rolled out by the batcher, and then
// searched and written on the pool. A short problem without rollouts does it all in one task.
#pragma once

#include "server/service.h"

enum { ALONE = -1 };

// The caller sets the first group of fields and zeroes the others. The callbacks come on any thread
// and must be quick. From `done` on the ticket is the caller's again, and so is freeing `reply`.
struct ticket {
    struct service *service;
    struct input input;
    int index;       // in its batch, or ALONE
    enum lane least; // no stage runs in a shorter one
    size_t held;     // of memory, by its request: the body, and a batch's own claim
    struct place *place;
    const atomic_bool *cancel;
    void (*rolling)(void *context, double work); // optional; negative as it leaves the batcher
    bool (*put_off)(void *context, struct ticket *ticket); // optional: takes it back, in place of
                                                           // `done`, when memory is full
    void (*done)(void *context);
    void *context;

    enum failure failure;
    struct buffer reply; // the answer, or the failure's details
    bool pinned;         // by a stuck thread: neither the ticket nor `cancel` may ever be freed

    double arrival, queued;
    struct task task;
    struct claim claim;
    struct arena arena;
    struct problem problem; // after `done`, what this and `job` point to is gone
    struct job job;
    struct batch_entry entry;
    struct report report;
};

// The time limit runs from here.
void ticket_submit(struct ticket *ticket);
