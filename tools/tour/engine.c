#include "tools/tour/engine.h"

#include "core/base/clock.h"
#include "core/plan.h"
#include "tools/tour/interrupt.h"

void engine_open(struct engine *engine, const struct solver_options *options) {
    *engine = (struct engine){.options = *options};
    interrupt_catch();
    status_open(&engine->status);
}

void engine_close(struct engine *engine) {
    status_close(&engine->status);
    solver_close(&engine->solver);
}

static bool load_network(struct engine *engine, struct error *error) {
    solver_close(&engine->solver);
    if (solver_open(&engine->solver, &engine->options, error))
        return true;
    if (error->kind == ERROR_SYSTEM && engine->options.weights)
        error->kind = ERROR_INVALID;
    return false;
}

// Whether the network takes part does not depend on the device.
static bool prepare(struct engine *engine, const struct request *request, struct error *error) {
    struct plan plan;
    if (!plan_request(request, &(struct device){0}, &plan, error))
        return false;
    if (plan.method != METHOD_SEARCH && !engine->solver.net)
        return load_network(engine, error);
    if (!engine->solver.pool)
        engine->solver.pool = pool_open(engine->options.cores, error);
    return engine->solver.pool;
}

bool engine_solve(struct engine *engine, const struct request *request, double time_limit,
                  struct arena *arena, struct outcome *outcome, struct error *error) {
    if (!prepare(engine, request, error))
        return false;
    const double cpu = clock_cpu(), began = clock_now();
    struct job job = {.request = request,
                      .budget = interrupt_budget(time_limit),
                      .arena = arena,
                      .shortest = engine->status.shown ? &engine->status.shortest : NULL};
    const bool ok = solve(&engine->solver, &job, error);
    *outcome =
        (struct outcome){job.answer, clock_cpu() - cpu, clock_now() - began, job.rollout_seconds};
    if (!ok && error->kind == ERROR_TIME && interrupt_signal())
        error_set(error, ERROR_TIME, "interrupted before there was any tour");
    return ok;
}

bool engine_may_go_on(struct error *error) {
    return !interrupt_signal() || error_set(error, ERROR_TIME, "interrupted");
}
