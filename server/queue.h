// The requests that have been accepted and not yet answered. It hands their work to the pool, keeps
// watch over it, and brings the results back. Everything here belongs to the loop's thread.
#pragma once

#include "server/http.h"
#include "server/ticket.h"

struct order;
struct server;

// The caller sets the first group of fields and zeroes the others.
struct queue {
    struct service *service;
    struct server *server; // to respond with

    int depth; // orders whose work has yet to end

    TAILQ_HEAD(, order) orders;
    struct order *_Atomic finished; // a stack, which the workers push on
    uv_async_t wake;
    uv_timer_t watch, tidy;
    struct task tidy_task;
    atomic_bool tidying;
};

// Its handles are closed with the loop's others, after the service.
bool queue_open(struct queue *queue, uv_loop_t *loop, struct error *error);

// Takes the call's body, and later responds to the call; or else fails, with the detail in `error`.
enum failure queue_add(struct queue *queue, struct call *call, struct error *error);

// Has all work end now, with the best tours so far.
void queue_cancel(struct queue *queue);
