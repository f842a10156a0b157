#include "server/metrics.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "proto/json_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <uv.h>

// The upper ends of the buckets.
static const double SECONDS[MAX_BUCKETS] = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,   0.01,
                                            0.025,  0.05,    0.1,    0.25,  0.5,    1,       2.5,
                                            5,      10,      30,     60,    300,    INFINITY};
static const double SIZES[MAX_BUCKETS] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, INFINITY};

static const char *const PHASE_HELP[PHASES] = {
    "Time that a solved problem waited for a core or the device.",
    "Time from a solved problem's first rollout to its last.",
    "Time that a solved problem spent in search.",
    "Time from a solved problem's arrival to its answer.",
};

static void observe(struct histogram *histogram, const double *bounds, double value) {
    int bucket = 0;
    while (value > bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += value;
}

static void increment(struct metrics *metrics, uint64_t *counter) {
    pthread_mutex_lock(&metrics->lock);
    ++*counter;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_count_request(struct metrics *metrics, enum route route, enum failure failure) {
    increment(metrics, &metrics->requests[route][failure]);
}

void metrics_count_client_gone(struct metrics *metrics) {
    increment(metrics, &metrics->clients_gone);
}

void metrics_count_unsolved(struct metrics *metrics, enum failure failure) {
    increment(metrics, &metrics->problems[failure]);
}

void metrics_count_solved(struct metrics *metrics, const struct report *report, bool cut_short) {
    pthread_mutex_lock(&metrics->lock);
    metrics->problems[FAILURE_NONE]++;
    metrics->cut_short += cut_short;
    for (int phase = 0; phase < PHASES; phase++)
        if (report->seconds[phase] > 0 || phase == PHASE_QUEUE)
            observe(&metrics->phases[phase], SECONDS, report->seconds[phase]);
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_count_batch(struct metrics *metrics, int problems) {
    pthread_mutex_lock(&metrics->lock);
    observe(&metrics->batch_size, SIZES, problems);
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_count_reload(struct metrics *metrics, bool ok) {
    pthread_mutex_lock(&metrics->lock);
    ++*(ok ? &metrics->reloads : &metrics->failed_reloads);
    metrics->last_reload_failed = !ok;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_measure_device(struct metrics *metrics, struct device *device) {
    size_t used = 0, total = 0;
    if (!device->ops->measure_memory || !device->ops->measure_memory(device, &used, &total))
        return;
    pthread_mutex_lock(&metrics->lock);
    metrics->device_used = used;
    metrics->device_total = total;
    pthread_mutex_unlock(&metrics->lock);
}

static void write_head(struct buffer *out, const char *name, const char *type, const char *help) {
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_single(struct buffer *out, const char *name, const char *type, const char *help,
                         double value) {
    write_head(out, name, type, help);
    buffer_format(out, "%s %.15g\n", name, value);
}

static void write_histogram(struct buffer *out, const char *name, const char *help,
                            const struct histogram *histogram, const double *bounds) {
    write_head(out, name, "histogram", help);
    uint64_t count = histogram->counts[0];
    for (int i = 0; isfinite(bounds[i]); count += histogram->counts[++i])
        buffer_format(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, bounds[i], count);
    buffer_format(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    buffer_format(out, "%s_sum %.15g\n%s_count %" PRIu64 "\n", name, histogram->sum, name, count);
}

// The solving routes have every series from the start, so that a rate sees the first failure.
static void write_outcomes(struct buffer *out, const struct metrics *metrics) {
    write_head(out, "tourd_requests_total", "counter", "HTTP requests answered.");
    for (int route = 0; route < ROUTES; route++)
        for (int failure = 0; failure < FAILURES; failure++)
            if (route <= ROUTE_BATCH || metrics->requests[route][failure] > 0)
                buffer_format(
                    out, "tourd_requests_total{route=\"%s\",outcome=\"%s\"} %" PRIu64 "\n",
                    ROUTE_NAMES[route], failure_code(failure), metrics->requests[route][failure]);
    write_head(out, "tourd_problems_total", "counter", "Problems worked on, alone or in a batch.");
    for (int failure = 0; failure < FAILURES; failure++)
        buffer_format(out, "tourd_problems_total{outcome=\"%s\"} %" PRIu64 "\n",
                      failure_code(failure), metrics->problems[failure]);
    write_single(out, "tourd_problems_cut_short_total", "counter",
                 "Problems answered with the best tour so far.", (double)metrics->cut_short);
    write_single(out, "tourd_clients_gone_total", "counter",
                 "Requests whose client left, or timed out, before the reply.",
                 (double)metrics->clients_gone);
}

static void write_reloads(struct buffer *out, const struct metrics *metrics) {
    write_head(out, "tourd_reloads_total", "counter", "Reloads of the weights and the API key.");
    buffer_format(out,
                  "tourd_reloads_total{outcome=\"ok\"} %" PRIu64 "\n"
                  "tourd_reloads_total{outcome=\"failed\"} %" PRIu64 "\n",
                  metrics->reloads, metrics->failed_reloads);
    write_single(out, "tourd_last_reload_successful", "gauge", "0 if the last reload failed.",
                 !metrics->last_reload_failed);
}

static void write_process(struct buffer *out, const struct metrics *metrics) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    write_single(out, "process_cpu_seconds_total", "counter", "CPU time used.", clock_cpu());
    write_single(out, "process_resident_memory_bytes", "gauge", "Memory in use.", (double)resident);
    write_single(out, "process_start_time_seconds", "gauge", "Since 1970.", metrics->started);
    if (metrics->device_total == 0)
        return;
    write_single(out, "tourd_device_memory_used_bytes", "gauge",
                 "The GPU's memory in use, by any process.", (double)metrics->device_used);
    write_single(out, "tourd_device_memory_limit_bytes", "gauge", "All of the GPU's memory.",
                 (double)metrics->device_total);
}

static void write_histograms(struct buffer *out, const struct metrics *metrics) {
    for (int phase = 0; phase < PHASES; phase++) {
        char name[48];
        snprintf(name, sizeof name, "tourd_%s_duration_seconds", PHASE_NAMES[phase]);
        write_histogram(out, name, PHASE_HELP[phase], &metrics->phases[phase], SECONDS);
    }
    write_histogram(out, "tourd_batch_size", "Problems in each batch of rollouts.",
                    &metrics->batch_size, SIZES);
}

static void write_gauges(struct buffer *out, const struct gauges *gauges) {
    write_single(out, "tourd_queue_depth", "gauge", "Requests accepted and not yet answered.",
                 gauges->queue_depth);
    write_single(out, "tourd_queue_limit", "gauge", "The depth at which requests are refused.",
                 gauges->queue_limit);
    write_single(out, "tourd_waiting_views", "gauge", "Views that wait for a batch.",
                 gauges->waiting_views);
    write_single(out, "tourd_connections", "gauge", "Open connections.", gauges->connections);
    write_single(out, "tourd_connections_limit", "gauge",
                 "The connections beyond which requests are refused.", gauges->connection_limit);
    write_single(out, "tourd_request_memory_bytes", "gauge", "Memory set aside for requests.",
                 (double)gauges->memory);
    write_single(out, "tourd_request_memory_limit_bytes", "gauge",
                 "The most that may be set aside for requests.", (double)gauges->memory_limit);
    write_single(out, "tourd_log_lines_dropped_total", "counter",
                 "Lines that the log's sink did not take in time.", (double)gauges->dropped_lines);
    write_single(out, "tourd_live", "gauge", "1 while /health/live gives 200.", gauges->live);
    write_single(out, "tourd_ready", "gauge", "1 while /health/ready gives 200.", gauges->ready);

    const struct device *device = gauges->solver->device;
    write_head(out, "tourd_build_info", "gauge", "The version, and what the network runs on.");
    buffer_format(out, "tourd_build_info{version=\"%s\",backend=\"%s\",device=", TOUR_VERSION,
                  device->backend);
    buffer_json_string(out, device->name);
    buffer_text(out, "} 1\n");
    write_head(out, "tourd_model_info", "gauge", "The fingerprint of the weights.");
    buffer_format(out, "tourd_model_info{model=\"%s\"} 1\n", gauges->solver->model);
}

void metrics_write(struct buffer *out, struct metrics *metrics, const struct gauges *gauges) {
    pthread_mutex_lock(&metrics->lock);
    write_outcomes(out, metrics);
    write_histograms(out, metrics);
    write_reloads(out, metrics);
    write_process(out, metrics);
    pthread_mutex_unlock(&metrics->lock);
    write_gauges(out, gauges);
}
