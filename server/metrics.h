// What the daemon counts, and the Prometheus text for it. Any thread may call these functions.
#pragma once

#include "proto/reply.h"
#include "server/record.h"

#include <pthread.h>

enum { MAX_BUCKETS = 20 };

struct histogram {
    uint64_t counts[MAX_BUCKETS]; // not cumulative
    double sum;
};

// It starts as {.lock = PTHREAD_MUTEX_INITIALIZER}.
struct metrics {
    pthread_mutex_t lock;
    uint64_t requests[ROUTES][FAILURES];
    uint64_t problems[FAILURES];
    uint64_t cut_short, clients_gone;
    uint64_t reloads, failed_reloads;
    bool last_reload_failed;
    size_t device_used, device_total; // bytes; 0 on the CPU
    double started;                   // seconds since 1970
    struct histogram phases[PHASES], batch_size;
};

void metrics_count_request(struct metrics *metrics, enum route route, enum failure failure);
void metrics_count_client_gone(struct metrics *metrics);
void metrics_count_solved(struct metrics *metrics, const struct report *report, bool cut_short);
void metrics_count_unsolved(struct metrics *metrics, enum failure failure);
void metrics_count_batch(struct metrics *metrics, int problems);
void metrics_count_reload(struct metrics *metrics, bool ok);

// Asks the device, which may block.
void metrics_measure_device(struct metrics *metrics, struct device *device);

// What is read when it is asked for, rather than counted.
struct gauges {
    const struct solver *solver;
    int queue_depth, queue_limit, waiting_views;
    int connections, connection_limit;
    size_t memory, memory_limit;
    uint64_t dropped_lines;
    bool live, ready;
};

void metrics_write(struct buffer *out, struct metrics *metrics, const struct gauges *gauges);
