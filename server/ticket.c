#include "server/ticket.h"

#include "core/base/clock.h"
#include "core/base/json_guard.h"
#include "core/base/macros.h"
#include "proto/value.h"
#include "server/cost.h"

#include <math.h>

// Seconds in the pool's queue that are no more than a busy moment: a tour is still worth the wait.
static const double PATIENCE = 0.1;

// Reading may go on this long past the deadline, so that even the shortest limit gets a tour for a
// small problem.
static const double READING_SECONDS = 0.005;

// In a text this short, the loop itself finds the time limit, in some microseconds.
enum { SHORT_TEXT = 1 << 14 };

static void free_memory(struct ticket *ticket) {
    if (!ticket->pinned)
        arena_free(&ticket->arena);
    claim_set(&ticket->claim, 0);
}

static void log_if_internal(const struct ticket *ticket, const struct error *error) {
    if (failure_of(error->kind) == FAILURE_INTERNAL)
        log_event(ticket->service->log, LEVEL_ERROR, "internal_error", "%s", error->message);
}

static void write_failure(struct ticket *ticket, struct error *error) {
    if (!ticket->failure)
        ticket->failure = failure_of(error->kind);
    if (ticket->failure == FAILURE_TIME && *ticket->cancel) {
        ticket->failure = FAILURE_STOPPING; // if it is the client that has gone, nobody reads this
        error_set(error, ERROR_TIME, "the server stopped before there was any tour");
    }
    log_if_internal(ticket, error); // before a stop's id is added
    problem_name_stop(&ticket->problem, error);
    if (ticket->index != ALONE) {
        error_in_element(error, ticket->index);
        error_in_field(error, "problems");
    }
    failure_write(&ticket->reply, ticket->failure, error->message, error->pointer);
}

static void fail(struct ticket *ticket, struct error *error) {
    write_failure(ticket, error);
    free_memory(ticket);
    if (ticket->failure == FAILURE_MEMORY_FULL && !ticket->pinned && ticket->put_off &&
        ticket->put_off(ticket->context, ticket))
        return;
    if (!*ticket->cancel)
        metrics_count_unsolved(&ticket->service->metrics, ticket->failure);
    ticket->done(ticket->context);
}

static void enqueue(struct ticket *ticket, void (*stage)(void *context), enum lane lane) {
    ticket->queued = clock_now();
    ticket->task =
        (struct task){.run = stage,
                      .context = ticket,
                      .lane = lane,
                      .cancel = ticket->cancel,
                      .expiry = fmax(ticket->job.budget.deadline, ticket->queued + PATIENCE)};
    pool_submit(ticket->service->solver.pool, &ticket->task);
}

// Each stage begins with this. A ticket that has expired goes on only if it has a tour to give.
static bool dequeue(struct ticket *ticket, struct error *error) {
    const struct job *job = &ticket->job;
    ticket->report.seconds[PHASE_QUEUE] += clock_now() - ticket->queued;
    return !ticket->task.expired || job->tour_count > 0 ||
           (job->rollouts && isfinite(rollouts_shortest(job->rollouts))) ||
           error_set(error, ERROR_TIME, "the time limit passed while the request was in the queue");
}

static enum lane lane_of(const struct ticket *ticket, double seconds) {
    const enum lane lane = lane_for(seconds);
    return MAX(lane, ticket->least);
}

static enum lane reading_lane(const struct ticket *ticket) {
    return lane_of(ticket, cost_reading_seconds(&ticket->input));
}

// No thread of the short lane may wait.
static bool claim(struct ticket *ticket, size_t bytes, struct error *error) {
    if (!ticket->failure)
        ticket->failure = ticket->task.lane == LANE_SHORT
                              ? claim_for_work(&ticket->claim, bytes, error)
                              : claim_in_turn(&ticket->claim, bytes, &ticket->job.budget, error);
    return !ticket->failure;
}

static size_t answer_bytes(const struct ticket *ticket) {
    return ticket->arena.size + cost_search_bytes(&ticket->job, &ticket->service->solver) +
           reply_memory(&ticket->problem, span_size(ticket->input.text));
}

static bool answer(struct ticket *ticket, struct error *error) {
    if (!claim(ticket, answer_bytes(ticket), error))
        return false;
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
    report->batch_size = MAX(ticket->entry.batch_size, 1);
    const unsigned failures = json_guard_failures();
    reply_write(&ticket->reply, &ticket->problem, answer, report);
    if (ticket->reply.failed || json_guard_failures() != failures) {
        buffer_free(&ticket->reply);
        return error_no_memory(error);
    }
    metrics_count_solved(&service->metrics, report, answer->cut_short);
    free_memory(ticket);
    ticket->done(ticket->context);
    return true;
}

// The search can do without rollouts that have failed.
static bool check_rollouts(struct ticket *ticket, struct error *error) {
    struct job *job = &ticket->job;
    if (ticket->entry.refused) {
        ticket->failure = room_is_full(&ticket->service->room, error);
        return false;
    }
    if (ticket->entry.lost)
        error_set(error, ERROR_DEVICE, "the device has failed, and method neural needs it");
    else if (!job->rollouts || rollouts_check(job->rollouts, error))
        return true;
    if (job->answer.method == METHOD_NEURAL)
        return false;
    log_if_internal(ticket, error);
    job->rollouts = NULL;
    job->answer = (struct answer){.tour = job->answer.tour,
                                  .initial_length = job->answer.initial_length,
                                  .method = METHOD_SEARCH};
    return true;
}

static void search_stage(void *context) {
    struct ticket *ticket = context;
    struct error error = {0};
    if (!check_rollouts(ticket, &error) || !dequeue(ticket, &error) || !answer(ticket, &error))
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
    ticket->pinned = ticket->entry.lost && ticket->entry.began > 0;
    tell_rolling(ticket, -1);
    enqueue(ticket, search_stage, lane_of(ticket, cost_search_seconds(&ticket->job)));
}

static bool find_deadline(struct ticket *ticket, struct error *error) {
    if (*ticket->cancel)
        return error_set(error, ERROR_TIME, "cancelled");
    if (isfinite(ticket->job.budget.deadline))
        return true;
    const unsigned failures = json_guard_failures();
    const double seconds = problem_time_limit(&ticket->input, &ticket->service->limits);
    if (json_guard_failures() != failures)
        return error_no_memory(error);
    ticket->job.budget.deadline = ticket->arrival + seconds;
    return true;
}

struct reader {
    struct ticket *ticket;
    size_t scratch; // what reading takes outside the arena
    struct error refusal;
};

// A few lines of a file can ask for a large matrix.
static bool may_grow(void *context, size_t size) {
    struct reader *reader = context;
    return size + reader->scratch <= reader->ticket->claim.bytes ||
           claim(reader->ticket, size + reader->scratch, &reader->refusal);
}

static bool read_problem(struct ticket *ticket, struct error *error) {
    const unsigned failures = json_guard_failures();
    struct reader reader = {.ticket = ticket, .scratch = cost_reading_bytes(&ticket->input)};
    if (!claim(ticket, reader.scratch + reader.scratch / 4, error)) // the rest is for the arena
        return false;
    struct budget reading = ticket->job.budget;
    reading.deadline += READING_SECONDS;
    ticket->arena = (struct arena){.may_grow = may_grow, .context = &reader};
    bool ok = problem_read(&ticket->problem, &ticket->input, &ticket->service->limits, &reading,
                           &ticket->arena, error);
    ticket->arena.may_grow = NULL;
    ticket->arena.context = NULL;
    return error_pass(error, &reader.refusal) &&
           (json_guard_failures() == failures ? ok : error_no_memory(error));
}

// While it waits it holds only the problem, so that a full queue fits in memory.
static bool trim_claim(struct ticket *ticket, struct error *error) {
    const struct rollouts *rollouts = ticket->job.rollouts;
    const size_t rolling = rollouts ? cost_rollout_bytes(&ticket->service->solver, rollouts->views,
                                                         rollouts_view_bytes(rollouts))
                                    : 0;
    const size_t peak = MAX(answer_bytes(ticket), ticket->arena.size + rolling);
    return claim(ticket, ticket->arena.size, error) &&
           claim_could_grow(&ticket->claim, peak, error);
}

// Sends the problem on to its first long stage.
static bool send_on(struct ticket *ticket, struct error *error) {
    struct service *service = ticket->service;
    struct job *job = &ticket->job;
    const enum lane search_lane = lane_of(ticket, cost_search_seconds(job));
    const enum lane rollout_lane =
        lane_of(ticket, job->rollouts ? cost_rollout_seconds(job, service->solver.device) : 0);
    if (search_lane > LANE_SHORT || rollout_lane > LANE_SHORT) {
        ticket->failure = place_for_long_work(ticket->place, error);
        ticket->claim.is_long = true;
    }
    if (!trim_claim(ticket, error))
        return false;
    if (job->rollouts) {
        ticket->entry = (struct batch_entry){.rollouts = job->rollouts,
                                             .lane = rollout_lane,
                                             .done = on_rolled_out,
                                             .context = ticket};
        tell_rolling(ticket, +1);
        batcher_add(service->batcher, &ticket->entry);
    } else if (search_lane > ticket->task.lane) {
        enqueue(ticket, search_stage, search_lane);
    } else {
        return answer(ticket, error);
    }
    return true;
}

// A long text moves to its lane only once its time limit is known, so that it can expire there.
static void read_stage(void *context) {
    struct ticket *ticket = context;
    struct error error = {0};
    const bool ok = dequeue(ticket, &error) && find_deadline(ticket, &error);
    if (ok && reading_lane(ticket) > ticket->task.lane)
        enqueue(ticket, read_stage, reading_lane(ticket));
    else if (!ok || !read_problem(ticket, &error) ||
             !solve_begin(&ticket->service->solver, &ticket->job, &error) ||
             !send_on(ticket, &error))
        fail(ticket, &error);
}

void ticket_submit(struct ticket *ticket) {
    ticket->arrival = clock_now();
    ticket->claim = (struct claim){.room = &ticket->service->room,
                                   .is_long = reading_lane(ticket) > LANE_SHORT,
                                   .beside = ticket->held};
    ticket->job = (struct job){.request = &ticket->problem.request,
                               .budget = {.deadline = INFINITY, .cancel = ticket->cancel},
                               .arena = &ticket->arena};
    if (ticket->index == ALONE && span_size(ticket->input.text) <= SHORT_TEXT)
        find_deadline(ticket, &(struct error){0}); // or else the stage will
    enqueue(ticket, read_stage, ticket->least);
}
