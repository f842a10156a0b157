#include "server/cost.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "proto/parse.h"
#include "proto/reply.h"

#include <math.h>

enum { EXACT_STOPS = 12 };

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

double cost_search_seconds(const struct job *job) {
    const double n = job->request->instance.n;
    if (n <= EXACT_STOPS || (job->answer.method == METHOD_NEURAL && !job->request->bound))
        return 0;
    const enum effort effort = search_effort(job);
    const double factor = effort == EFFORT_BEST ? 100 : effort == EFFORT_FAST ? 0.2 : 1;
    return within_limit(&job->budget, factor * 1e-5 * n * sqrt(n));
}

size_t cost_reading_bytes(const struct input *input) {
    const size_t size = span_size(input->text);
    if (size <= 4096)
        return 128 * size;
    if (input->format != FORMAT_JSON && input->format != FORMAT_GEOJSON)
        return 8 * size;
    // A quarter more is for the journal of json_guard.h.
    const size_t tree = span_parsed_size(input->text);
    return 2 * size + (tree <= (size_t)MAX_PARSED_MIB << 20 ? tree + tree / 4 : 0);
}

size_t cost_solving_bytes(const struct job *job, const struct solver *solver,
                          const struct problem *problem, const struct input *input) {
    const struct instance *instance = &job->request->instance;
    const size_t n = instance->n;
    const int cores = pool_cores(solver->pool);
    size_t bytes = reply_memory(problem, span_size(input->text)) + (64 << 10) + 2048 * n;
    if (search_effort(job) == EFFORT_BEST) // its largest population, on each core's region
        bytes += 12288 * MIN(n, (size_t)6000 * cores);
    if (instance->metric == METRIC_MATRIX)
        bytes += 24 * n * n;
    if (job->rollouts && solver->device->streams == 0)
        bytes += MIN(job->rollouts->views, cores) * rollouts_view_bytes(job->rollouts);
    return bytes;
}
