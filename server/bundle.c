#include "server/bundle.h"

#include "core/base/json_guard.h"
#include "server/cost.h"

#include <math.h>

// For a problem's part of the reply, beyond twice its text.
enum { REPLY_BYTES = 1024 };

// Two tickets to a core keep the cores busy. More may be under way while they are with the batcher,
// up to what fills the device and the batch after.
static bool has_room(const struct bundle *bundle) {
    const struct solver *solver = &bundle->service->solver;
    int on_pool = 2 * pool_cores(solver->pool);
    double device_room = (solver->device->streams + 1) * solver->device->batch_work;
    return bundle->under_way < bundle->most_under_way &&
           (bundle->under_way < on_pool ||
            (bundle->under_way - bundle->rolling < on_pool && bundle->rolling_work < device_room));
}

static void on_rolling(void *context, double work);
static bool put_off(void *context, struct ticket *ticket);
static void on_ticket_done(void *context);

static void feed(struct bundle *bundle) {
    for (; bundle->waiting_count > 0 && has_room(bundle); bundle->under_way++) {
        const int index = bundle->waiting[--bundle->waiting_count];
        struct ticket *ticket = &bundle->tickets[index];
        *ticket = (struct ticket){.service = bundle->service,
                                  .input = bundle->input,
                                  .index = index,
                                  .least = bundle->least,
                                  .held = bundle->claim.beside + bundle->claim.bytes,
                                  .place = bundle->place,
                                  .cancel = bundle->cancel,
                                  .rolling = on_rolling,
                                  .put_off = put_off,
                                  .done = on_ticket_done,
                                  .context = bundle};
        ticket->input.text = bundle->problems[index];
        ticket_submit(ticket);
    }
}

static void finish(struct bundle *bundle) {
    if (!bundle->pinned)
        arena_free(&bundle->arena);
    claim_set(&bundle->claim, 0);
    bundle->done(bundle->context);
}

static void gather(struct bundle *bundle) {
    struct buffer *out = &bundle->reply;
    buffer_text(out, "{\"results\":[");
    for (int i = 0; i < bundle->count; i++) {
        struct ticket *ticket = &bundle->tickets[i];
        buffer_text(out, i > 0 ? "," : "");
        buffer_text(out, ticket->failure ? "{\"error\":" : "");
        if (ticket->reply.failed)
            buffer_text(out, FAILURE_MEMORY_TEXT);
        else
            buffer_add(out, ticket->reply.data, ticket->reply.size);
        buffer_text(out, ticket->failure ? "}" : "");
        buffer_free(&ticket->reply);
        bundle->pinned |= ticket->pinned;
    }
    buffer_text(out, "]}");
    finish(bundle);
}

static void on_rolling(void *context, double work) {
    struct bundle *bundle = context;
    pthread_mutex_lock(&bundle->lock);
    bundle->rolling += work > 0 ? 1 : -1;
    bundle->rolling_work += work;
    feed(bundle);
    pthread_mutex_unlock(&bundle->lock);
}

// It may be the batch's own problems that fill the memory, so for a while fewer go at once.
static bool put_off(void *context, struct ticket *ticket) {
    struct bundle *bundle = context;
    pthread_mutex_lock(&bundle->lock);
    const bool may_wait = bundle->most_under_way > 1 || bundle->under_way > 1;
    if (may_wait) {
        buffer_free(&ticket->reply);
        bundle->waiting[bundle->waiting_count++] = ticket->index;
        bundle->under_way--;
        bundle->most_under_way = bundle->under_way > 1 ? bundle->under_way : 1;
        feed(bundle);
    }
    pthread_mutex_unlock(&bundle->lock);
    return may_wait;
}

static void advance(struct bundle *bundle, int finished) {
    pthread_mutex_lock(&bundle->lock);
    bundle->under_way -= finished;
    bundle->most_under_way += finished;
    feed(bundle);
    bool complete = bundle->under_way == 0;
    pthread_mutex_unlock(&bundle->lock);
    if (complete)
        gather(bundle);
}

static void on_ticket_done(void *context) {
    advance(context, 1);
}

static bool claim(struct bundle *bundle, size_t bytes, struct error *error) {
    bundle->failure = claim_for_work(&bundle->claim, bytes, error);
    return !bundle->failure;
}

static bool find_problems(struct bundle *bundle, double deadline, struct error *error) {
    bundle->problems = problems_split(span_trim(bundle->input.text), &bundle->service->limits,
                                      &(struct budget){.deadline = deadline}, &bundle->count,
                                      &bundle->arena, error);
    return bundle->problems;
}

// Only a malformed batch is parsed whole, to say what is wrong, and that waits for a claim.
static bool split(struct bundle *bundle, struct error *error) {
    if (!find_problems(bundle, 0, error) &&
        (error->kind != ERROR_TIME || !claim(bundle, cost_reading_bytes(&bundle->input), error) ||
         !find_problems(bundle, INFINITY, error)))
        return false;
    const size_t each = sizeof(struct ticket) + REPLY_BYTES;
    if (!claim(bundle, bundle->count * each + 2 * span_size(bundle->input.text), error))
        return false;
    bundle->tickets = ARENA_NEW(&bundle->arena, struct ticket, bundle->count);
    bundle->waiting = ARENA_NEW(&bundle->arena, int, bundle->count);
    if (bundle->arena.failed)
        return error_no_memory(error);
    bundle->most_under_way = bundle->count;
    for (int index = bundle->count - 1; index >= 0; index--)
        bundle->waiting[bundle->waiting_count++] = index;
    return true;
}

static void begin(void *context) {
    struct bundle *bundle = context;
    struct error error;
    const unsigned failures = json_guard_failures();
    if (split(bundle, &error)) {
        advance(bundle, 0);
        return;
    }
    if (json_guard_failures() != failures)
        error_no_memory(&error);
    if (!bundle->failure)
        bundle->failure = failure_of(error.kind);
    failure_write(&bundle->reply, bundle->failure, error.message, error.pointer);
    finish(bundle);
}

void bundle_submit(struct bundle *bundle) {
    pthread_mutex_init(&bundle->lock, NULL);
    bundle->claim = (struct claim){.room = &bundle->service->room,
                                   .is_long = bundle->least > LANE_SHORT,
                                   .beside = span_size(bundle->input.text)};
    bundle->task = (struct task){.run = begin,
                                 .context = bundle,
                                 .lane = bundle->least,
                                 .cancel = bundle->cancel,
                                 .expiry = INFINITY};
    pool_submit(bundle->service->solver.pool, &bundle->task);
}
