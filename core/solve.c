#include "core/solve.h"

#include "core/base/clock.h"
#include "core/plan.h"
#include "core/problem/tour.h"

#include <math.h>
#include <string.h>

// Of a hybrid request's time, what the rollouts may take from the search.
static const double ROLLOUT_SHARE = 0.5;

static void copy_tour(int *to, const int *from, int n) {
    memcpy(to, from, n * sizeof *to);
}

// A round trip may be listed from any of its stops, so it is turned to the start before the check.
static bool take_initial_tour(struct job *job, struct error *error) {
    const struct instance *instance = &job->request->instance;
    const int *given = job->request->initial_tour;
    int first = 0;
    while (instance->closed && first < instance->n && given[first] != instance->start)
        first++;
    for (int i = 0; i < instance->n; i++)
        job->tours[i] = given[(first + i) % instance->n];
    if (!tour_check(instance, job->tours, error)) {
        error_prefix(error, "initial_tour");
        return error_point(error, "/initial_tour");
    }
    // The other way round, the same legs may add up to a last digit more.
    const double as_given = tour_length(instance, job->tours);
    tour_orient(instance, job->tours);
    job->answer.initial_length = fmax(as_given, tour_length(instance, job->tours));
    job->tour_count = 1;
    return true;
}

bool solve_begin(const struct solver *solver, struct job *job, struct error *error) {
    const struct request *request = job->request;
    const struct instance *instance = &request->instance;
    struct plan plan;
    if (!plan_request(request, solver->device, &plan, error))
        return false;
    job->answer =
        (struct answer){.tour = ARENA_NEW(job->arena, int, instance->n),
                        .method = plan.method,
                        .augmentations = plan.views,
                        .starts = plan.starts,
                        .width = plan.decoding.decode == DECODE_GREEDY ? 0 : plan.decoding.width};
    size_t most_tours = plan.views + (request->initial_tour != NULL);
    job->tours = ARENA_NEW(job->arena, int, most_tours * instance->n);
    if (plan.views > 0 && instance->n > 1) {
        struct budget budget =
            plan.method == METHOD_HYBRID ? budget_share(&job->budget, ROLLOUT_SHARE) : job->budget;
        job->rollouts = rollouts_new(instance, plan.views, plan.starts, budget, job->arena);
        if (job->rollouts)
            job->rollouts->decoding = plan.decoding;
    }
    if (job->arena->failed)
        return error_no_memory(error);
    return !request->initial_tour || take_initial_tour(job, error);
}

static bool take_rollouts(struct job *job, struct error *error) {
    const int n = job->request->instance.n;
    for (int view = 0; view < job->rollouts->views; view++) {
        const struct view_result *result = &job->rollouts->results[view];
        job->answer.cut_short |= !result->complete;
        if (isfinite(result->length))
            copy_tour(job->tours + n * job->tour_count++, result->tour, n);
    }
    return rollouts_check(job->rollouts, error) &&
           (job->tour_count > 0 || job->answer.method != METHOD_NEURAL ||
            error_set(error, ERROR_TIME, "the time limit passed before there was any tour"));
}

// Method neural asks the search for nothing but the bound.
static bool run_search(const struct solver *solver, struct job *job, struct error *error) {
    const struct request *request = job->request;
    const bool neural = job->answer.method == METHOD_NEURAL;
    if (neural && !request->bound)
        return true;
    const struct search_options options = {.effort = neural ? EFFORT_FAST : request->effort,
                                           .seed = request->seed,
                                           .bound = request->bound,
                                           .tours = job->tours,
                                           .tour_count = job->tour_count,
                                           .budget = &job->budget,
                                           .pool = solver->pool,
                                           .shortest = job->shortest};
    struct search_result result = {0};
    if (!search(&request->instance, &options, job->answer.tour, &result, error))
        return false;
    job->answer.lower_bound = result.lower_bound;
    job->answer.cut_short |= result.cut_short;
    return true;
}

// A lone stop has no rollouts, and its tour is the 0 that is there.
static void take_shortest(struct job *job) {
    const struct instance *instance = &job->request->instance;
    double shortest = INFINITY;
    for (int i = 0; i < job->tour_count; i++) {
        const int *tour = job->tours + i * instance->n;
        const double length = tour_length(instance, tour);
        if (length < shortest) {
            shortest = length;
            copy_tour(job->answer.tour, tour, instance->n);
        }
    }
}

bool solve_end(const struct solver *solver, struct job *job, struct error *error) {
    const struct instance *instance = &job->request->instance;
    struct answer *answer = &job->answer;
    if ((job->rollouts && !take_rollouts(job, error)) || !run_search(solver, job, error))
        return false;
    if (answer->method == METHOD_NEURAL)
        take_shortest(job);
    answer->length = tour_length(instance, answer->tour);
    answer->lower_bound = fmin(answer->lower_bound, answer->length);
    if (tour_check(instance, answer->tour, error))
        return true;
    if (error->kind == ERROR_INVALID)
        error->kind = ERROR_INTERNAL;
    return error_prefix(error, "the tour that was found");
}

bool solve(const struct solver *solver, struct job *job, struct error *error) {
    if (!solve_begin(solver, job, error))
        return false;
    if (job->rollouts) {
        const double began = clock_now();
        net_roll_out_all(solver->net, solver->pool, job->rollouts);
        job->rollout_seconds = clock_now() - began;
    }
    return solve_end(solver, job, error);
}
