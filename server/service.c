#include "server/service.h"

#include "core/base/clock.h"

#include <string.h>

bool service_open(struct service *service, const struct options *options, struct log *log,
                  struct error *error) {
    *service = (struct service){
        .limits = options->limits,
        .room = {.memory = (size_t)options->max_memory_mib << 20, .places = options->max_queue},
        .metrics = {.lock = PTHREAD_MUTEX_INITIALIZER, .started = clock_read(CLOCK_REALTIME)},
        .log = log};
    const struct solver_options solver_options = {
        .weights = options->weights,
        .backend = options->backend,
        .exact = strcmp(options->precision, "f32") == 0,
        .cores = options->threads,
    };
    if (!solver_open(&service->solver, &solver_options, error))
        return false;
    if (service->solver.module_error.kind != ERROR_NONE)
        log_event(log, LEVEL_INFO, "using_cpu", "using the CPU: %s",
                  service->solver.module_error.message);
    const struct batcher_options batcher_options = {.wait = 1e-6 * options->batch_wait_us,
                                                    .timeout = 1e-3 * options->device_timeout_ms,
                                                    .room = &service->room};
    service->batcher = batcher_open(&service->solver, batcher_options, &service->metrics, error);
    if (!service->batcher)
        solver_close(&service->solver);
    return service->batcher;
}

void service_close(struct service *service) {
    solver_close(&service->solver);
    batcher_close(service->batcher);
}
