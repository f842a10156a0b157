#include "server/cost.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "proto/parse.h"

#include <math.h>

enum { EXACT_STOPS = 12, MIB = 1 << 20, LEAST_SEARCH_BYTES = 64 << 10, MEMBER_BYTES = 3584 };

static double within_limit(const struct budget *budget, double seconds) {
    return fmin(seconds, budget->deadline - clock_now());
}

double cost_reading_seconds(const struct input *input) {
    return 1e-7 * (double)span_size(input->text);
}

double cost_rollout_seconds(const struct job *job, const struct device *device) {
    const double batches =
        job->rollouts->views * rollouts_view_work(job->rollouts) / device->batch_work;
    return within_limit(&job->rollouts->budget, batches * (device->streams ? 0.01 : 0.2));
}

static enum effort search_effort(const struct job *job) {
    return job->answer.method == METHOD_NEURAL ? EFFORT_FAST : job->request->effort;
}

static bool search_is_trivial(const struct job *job) {
    return job->request->instance.n <= EXACT_STOPS ||
           (job->answer.method == METHOD_NEURAL && !job->request->bound);
}

double cost_search_seconds(const struct job *job) {
    const double n = job->request->instance.n;
    if (search_is_trivial(job))
        return 0;
    const enum effort effort = search_effort(job);
    const double factor = effort == EFFORT_BEST ? 100 : effort == EFFORT_FAST ? 0.2 : 1;
    return within_limit(&job->budget, factor * 1e-5 * n * sqrt(n));
}

// At the most, whichever of these the delimiter turns out to be.
static size_t count_cells(struct span text) {
    static const bool ends_cell[256] = {
        [','] = 1, [';'] = 1, ['\t'] = 1, ['|'] = 1, [' '] = 1, ['\r'] = 1, ['\n'] = 1};
    size_t cells = 0;
    for (size_t i = 0; i < span_size(text); i++) {
        cells += ends_cell[(unsigned char)text.begin[i]];
        if (i % MIB == 0)
            budget_spent(&(struct budget){.deadline = INFINITY}); // to share the core
    }
    return cells;
}

size_t cost_reading_bytes(const struct input *input) {
    const size_t size = span_size(input->text);
    if (size <= 4096)
        return 128 * size;
    if (input->format == FORMAT_TSPLIB)
        return size;
    if (input->format == FORMAT_CSV)
        return 3 * size + 8 * count_cells(input->text);
    // A quarter more is for the journal of json_guard.h.
    const size_t tree = span_parsed_size(input->text);
    return 2 * size + (tree <= (size_t)MAX_PARSED_MIB * MIB ? tree + tree / 4 : 0);
}

size_t cost_rollout_bytes(const struct solver *solver, int views, size_t view_bytes) {
    return solver->device->streams > 0 ? 0 : MIN(views, pool_cores(solver->pool)) * view_bytes;
}

// The largest population, and each core's tools for breeding it. Many points are bred in regions.
static size_t breeding_bytes(const struct instance *instance, enum effort effort, size_t cores) {
    const bool best = effort == EFFORT_BEST;
    const size_t n = instance->n, members = best ? 400 : 56;
    if (instance->metric == METRIC_MATRIX)
        return members * (MEMBER_BYTES + 28 * n) + cores * 256 * n;
    const size_t whole = MIN(n, 12000), bred = best ? MIN(n, 6000) : whole;
    return members * (MEMBER_BYTES + 16 * bred) + cores * 160 * whole;
}

size_t cost_search_bytes(const struct job *job, const struct solver *solver) {
    if (search_is_trivial(job))
        return LEAST_SEARCH_BYTES;
    const struct instance *instance = &job->request->instance;
    const size_t n = instance->n;
    const enum effort effort = search_effort(job);
    const bool thorough = effort == EFFORT_BEST || job->request->bound; // with more edges
    return LEAST_SEARCH_BYTES + (thorough ? 1600 : 1100) * n +
           (instance->metric == METRIC_MATRIX ? 24 * n * n : 0) +
           breeding_bytes(instance, effort, pool_cores(solver->pool));
}
