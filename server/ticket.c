#include "server/ticket.h"

#include "core/base/clock.h"
#include "proto/value.h"
#include "server/log.h"

#include <math.h>

// Seconds in the pool's queue that are no more than a busy moment: a tour is still worth the wait.
static const double PATIENCE = 0.1;

// Reading may go on this long past the deadline, so that even the shortest limit gets a tour for a
// small problem.
static const double READING_SECONDS = 0.005;

// A lone ticket can be withdrawn before it is read if its text is this short, since its time limit
// is then found as it is submitted, in some microseconds.
enum { SHORT_TEXT = 1 << 14 };

static const double WITHDRAWN = -1; // as an expiry

const char TICKET_WITHDRAWN_DETAIL[] = "the time limit passed while the request was in the queue";

static void finish(struct ticket *ticket) {
    arena_free(&ticket->arena);
    ticket->done(ticket->context);
}

static void fail(struct ticket *ticket, struct error *error) {
    struct service *service = ticket->service;
    ticket->failure = failure_of(error->kind);
    if (ticket->failure == FAILURE_TIME && *ticket->cancel) {
        ticket->failure = FAILURE_STOPPING; // if it is the client that has gone, nobody reads this
        error_set(error, ERROR_TIME, "the server stopped before there was any tour");
    }
    if (ticket->failure == FAILURE_DEVICE)
        service->device_failed = true;
    if (ticket->failure == FAILURE_DEVICE || ticket->failure == FAILURE_INTERNAL)
        log_line("%s: %s", failure_code(ticket->failure), error->message);

    problem_name_stop(&ticket->problem, error);
    if (ticket->index != ALONE) {
        error_in_element(error, ticket->index);
        error_in_field(error, "problems");
    }
    failure_write(&ticket->reply, ticket->failure, error->message, error->pointer);
    metrics_count_unsolved(&service->metrics, ticket->failure);
    finish(ticket);
}

static void enqueue(struct ticket *ticket, void (*stage)(void *context)) {
    ticket->queued = clock_now();
    ticket->expiry = fmax(ticket->job.budget.deadline, ticket->queued + PATIENCE);
    ticket->task = (struct task){.run = stage, .context = ticket};
    pool_submit(ticket->service->solver.pool, &ticket->task);
}

// Each stage begins with this, and ends at once if it fails.
static bool dequeue(struct ticket *ticket, struct error *error) {
    ticket->report.seconds[PHASE_QUEUE] += clock_now() - ticket->queued;
    return atomic_exchange(&ticket->expiry, INFINITY) != WITHDRAWN ||
           error_set(error, ERROR_TIME, "%s", TICKET_WITHDRAWN_DETAIL);
}

bool ticket_withdraw(struct ticket *ticket, double now) {
    double expiry = ticket->expiry;
    return expiry > 0 && now > expiry &&
           atomic_compare_exchange_strong(&ticket->expiry, &expiry, WITHDRAWN);
}

static bool answer(struct ticket *ticket, struct error *error) {
    struct service *service = ticket->service;
    struct report *report = &ticket->report;
    const struct answer *answer = &ticket->job.answer;
    double began = clock_now();
    if (!solve_end(&service->solver, &ticket->job, error))
        return false;
    double now = clock_now();
    report->seconds[PHASE_SEARCH] = answer->method == METHOD_NEURAL ? 0 : now - began;
    report->seconds[PHASE_TOTAL] = now - ticket->arrival;
    report->backend = service->solver.device->backend;
    report->batch_size = ticket->entry.batch_size > 0 ? ticket->entry.batch_size : 1;
    reply_write(&ticket->reply, &ticket->problem, answer, report);
    if (ticket->reply.failed) {
        buffer_free(&ticket->reply);
        return error_no_memory(error);
    }
    metrics_count_solved(&service->metrics, report, answer->cut_short);
    finish(ticket);
    return true;
}

static void after_rollouts(void *context) {
    struct ticket *ticket = context;
    struct error error;
    if (!dequeue(ticket, &error) || !answer(ticket, &error))
        fail(ticket, &error);
}

static void tell_rolling(const struct ticket *ticket, int sign) {
    const struct rollouts *rollouts = ticket->job.rollouts;
    if (ticket->rolling)
        ticket->rolling(ticket->context, sign * rollouts->views * rollouts_view_work(rollouts));
}

static void on_rolled_out(void *context) {
    struct ticket *ticket = context;
    double now = clock_now(), began = ticket->entry.began > 0 ? ticket->entry.began : now;
    ticket->report.seconds[PHASE_QUEUE] += began - ticket->entry.joined;
    ticket->report.seconds[PHASE_ROLLOUT] = now - began;
    tell_rolling(ticket, -1);
    enqueue(ticket, after_rollouts);
}

static void set_deadline(struct ticket *ticket) {
    ticket->job.budget.deadline =
        ticket->arrival +
        problem_time_limit(&(struct input){.text = ticket->text}, &ticket->service->limits);
}

static bool read_problem(struct ticket *ticket, struct error *error) {
    if (*ticket->cancel)
        return error_set(error, ERROR_TIME, "cancelled");
    if (isinf(ticket->job.budget.deadline))
        set_deadline(ticket);
    struct budget reading = ticket->job.budget;
    reading.deadline += READING_SECONDS;
    return problem_read(&ticket->problem, &(struct input){.text = ticket->text},
                        &ticket->service->limits, &reading, &ticket->arena, error);
}

static void begin(void *context) {
    struct ticket *ticket = context;
    struct error error;
    bool ok = dequeue(ticket, &error) && read_problem(ticket, &error) &&
              solve_begin(&ticket->service->solver, &ticket->job, &error);
    if (ok && ticket->job.rollouts) {
        ticket->entry = (struct batch_entry){
            .rollouts = ticket->job.rollouts, .done = on_rolled_out, .context = ticket};
        tell_rolling(ticket, +1);
        batcher_add(ticket->service->batcher, &ticket->entry);
    } else if (!ok || !answer(ticket, &error)) {
        fail(ticket, &error);
    }
}

void ticket_submit(struct ticket *ticket) {
    ticket->arrival = clock_now();
    ticket->job = (struct job){.request = &ticket->problem.request,
                               .budget = {.deadline = INFINITY, .cancel = ticket->cancel},
                               .arena = &ticket->arena};
    if (ticket->index == ALONE && span_size(ticket->text) <= SHORT_TEXT)
        set_deadline(ticket);
    enqueue(ticket, begin);
}
