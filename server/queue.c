#include "server/queue.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "proto/settings.h"
#include "server/bundle.h"
#include "server/cost.h"
#include "server/respond.h"

#include <malloc.h>
#include <stdlib.h>

enum {
    WATCH_MS = 5,          // between looks at deadlines, while there is work
    TIDY_MS = 1000,        // with no work, until freed memory goes back to the system
    SMALL_BATCH = 1 << 14, // bytes; a larger one gives way to small requests
};

// Seconds between looks at a client.
static const double CLIENT_PERIOD = 0.05;

// The work for one call.
struct order {
    struct queue *queue;
    struct call *call;
    struct buffer body;
    struct setting settings[SETTING_KIND_COUNT + 1]; // enough to have the wrong one, of any more
    struct place place;
    atomic_bool cancel;
    bool client_gone;
    double next_look;
    bool is_batch;
    union {
        struct ticket ticket;
        struct bundle bundle;
    };
    TAILQ_ENTRY(order) link;
    struct order *next_finished;
};

static void watch_client(struct order *order, double now) {
    if (order->client_gone || now < order->next_look)
        return;
    order->next_look = now + CLIENT_PERIOD;
    order->client_gone = http_client_is_gone(order->call);
    if (order->client_gone)
        order->cancel = true;
}

static void on_watch(uv_timer_t *timer) {
    struct queue *queue = timer->data;
    double now = clock_now();
    for (struct order *order = TAILQ_FIRST(&queue->orders); order; order = TAILQ_NEXT(order, link))
        watch_client(order, now);
    pool_expire(queue->service->solver.pool);
    batcher_sweep(queue->service->batcher);
}

static void tidy(void *context) {
    struct queue *queue = context;
    malloc_trim(0);
    queue->tidying = false;
}

static void on_tidy(uv_timer_t *timer) {
    struct queue *queue = timer->data;
    if (!atomic_exchange(&queue->tidying, true))
        pool_submit(queue->service->solver.pool, &queue->tidy_task);
}

// On a worker.
static void on_order_done(void *context) {
    struct order *order = context;
    struct queue *queue = order->queue;
    buffer_free(&order->body);
    struct order *top = queue->finished;
    do
        order->next_finished = top;
    while (!atomic_compare_exchange_weak(&queue->finished, &top, order));
    if (!top)
        uv_async_send(&queue->wake);
}

static void conclude(struct order *order) {
    struct server *server = order->queue->server;
    if (order->client_gone) {
        buffer_free(order->is_batch ? &order->bundle.reply : &order->ticket.reply);
        http_drop(order->call);
    } else if (order->is_batch) {
        order->call->record.problems = order->bundle.count;
        respond_json(server, order->call, order->bundle.failure, order->bundle.reply);
    } else {
        respond_with_ticket(server, order->call, &order->ticket);
    }
    place_leave(&order->place);
    if (!(order->is_batch ? order->bundle.pinned : order->ticket.pinned))
        free(order);
}

static void on_wake(uv_async_t *wake) {
    struct queue *queue = wake->data;
    for (struct order *order = atomic_exchange(&queue->finished, NULL), *next; order;
         order = next) {
        next = order->next_finished;
        TAILQ_REMOVE(&queue->orders, order, link);
        queue->depth--;
        conclude(order);
    }
    if (queue->depth == 0) {
        uv_timer_stop(&queue->watch);
        uv_timer_start(&queue->tidy, on_tidy, TIDY_MS, 0);
    }
}

bool queue_open(struct queue *queue, uv_loop_t *loop, struct error *error) {
    int failure = uv_async_init(loop, &queue->wake, on_wake);
    if (failure)
        return error_set(error, ERROR_SYSTEM, "cannot set up the loop: %s", uv_strerror(failure));
    TAILQ_INIT(&queue->orders);
    uv_timer_init(loop, &queue->watch);
    uv_timer_init(loop, &queue->tidy);
    queue->wake.data = queue->watch.data = queue->tidy.data = queue;
    queue->tidy_task = (struct task){.run = tidy, .context = queue};
    return true;
}

static bool read_input(struct order *order, struct input *input, struct error *error) {
    const struct call *call = order->call;
    const char *type = http_header(call, "Content-Type");
    const char *data = call->body.data ? call->body.data : "";
    *input =
        (struct input){.format = format_of_content_type(type),
                       .reply_format = format_of_accept(http_header(call, "Accept")),
                       .text = {data, data + call->body.size},
                       .charset = format_charset(type),
                       .settings = order->settings,
                       .setting_count = http_query(call, order->settings, COUNT(order->settings))};
    return input->setting_count >= 0 ||
           error_set(error, ERROR_INVALID, "the query string has a NUL character, %%00");
}

static void submit(struct order *order, struct input input, enum lane least) {
    struct service *service = order->queue->service;
    if (order->is_batch) {
        order->bundle = (struct bundle){.service = service,
                                        .input = input,
                                        .least = least,
                                        .place = &order->place,
                                        .cancel = &order->cancel,
                                        .done = on_order_done,
                                        .context = order};
        bundle_submit(&order->bundle);
    } else {
        order->ticket = (struct ticket){.service = service,
                                        .input = input,
                                        .index = ALONE,
                                        .held = span_size(input.text),
                                        .place = &order->place,
                                        .cancel = &order->cancel,
                                        .done = on_order_done,
                                        .context = order};
        ticket_submit(&order->ticket);
    }
}

static enum failure accept_order(struct order *order, struct error *error) {
    struct queue *queue = order->queue;
    struct input input;
    if (!read_input(order, &input, error))
        return FAILURE_INVALID;
    const bool is_long = order->is_batch ? span_size(input.text) > SMALL_BATCH
                                         : lane_for(cost_reading_seconds(&input)) > LANE_SHORT;
    const enum failure failure = is_long ? place_for_long_work(&order->place, error) : FAILURE_NONE;
    if (failure)
        return failure;
    order->body = order->call->body;
    order->call->body = (struct buffer){0};
    TAILQ_INSERT_TAIL(&queue->orders, order, link);
    if (queue->depth++ == 0) {
        uv_timer_stop(&queue->tidy);
        uv_timer_start(&queue->watch, on_watch, WATCH_MS, WATCH_MS);
    }
    submit(order, input, is_long ? LANE_MEDIUM : LANE_SHORT);
    return FAILURE_NONE;
}

enum failure queue_add(struct queue *queue, struct call *call, struct error *error) {
    struct order *order = call->body.failed ? NULL : malloc(sizeof *order);
    if (!order) {
        error_no_memory(error);
        return FAILURE_MEMORY;
    }
    *order = (struct order){.queue = queue,
                            .call = call,
                            .place = {.room = &queue->service->room},
                            .next_look = clock_now() + CLIENT_PERIOD,
                            .is_batch = call->record.route == ROUTE_BATCH};
    const enum failure failure = accept_order(order, error);
    if (failure)
        free(order);
    return failure;
}

void queue_cancel(struct queue *queue) {
    for (struct order *order = TAILQ_FIRST(&queue->orders); order; order = TAILQ_NEXT(order, link))
        order->cancel = true;
}
