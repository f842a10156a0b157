#include "core/solver.h"

#include "core/net/probe.h"
#include "core/ops/cpu/cpu.h"
#include "core/ops/module.h"
#include "core/problem/distributions.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// The module that "auto" prefers.
static const char ACCELERATOR[] = "cuda";

static struct device *open_checked_module(const char *name, const struct solver_options *options,
                                          const struct weights *weights, struct device *cpu,
                                          struct error *error) {
    char file[64];
    snprintf(file, sizeof file, "libtour-%s.so", name);
    struct device *device =
        module_open(file, &(struct device_options){.exact = options->exact}, error);
    if (!device || probe_compare(weights, device, cpu, error))
        return device;
    error->kind = ERROR_DEVICE;
    error_prefix(error, "%s failed the start-up check", device->name);
    device->ops->close(device);
    return NULL;
}

struct device *solver_device(const struct solver_options *options, const struct weights *weights,
                             struct error *module_error, struct error *error) {
    struct device *cpu = cpu_open(cpu_best_level(), error);
    if (!cpu || !options->backend || strcmp(options->backend, "cpu") == 0)
        return cpu;
    bool required = strcmp(options->backend, "auto") != 0;
    struct device *module = open_checked_module(required ? options->backend : ACCELERATOR, options,
                                                weights, cpu, required ? error : module_error);
    if (!module && !required)
        return cpu;
    if (!module)
        error_prefix(error, "the %s back end", options->backend);
    cpu->ops->close(cpu);
    return module;
}

// oneDNN generates its kernels on first use, which would cost the first request some 10 ms.
static bool warm_up(struct net *net, struct arena *arena, struct error *error) {
    struct instance instance;
    if (!distribution_draw(DISTRIBUTION_UNIFORM, 100, &(struct random){0}, arena, &instance, error))
        return false;
    struct rollouts *rollouts = rollouts_new(&instance, 1, 1, budget_share(NULL, 1), arena);
    if (!rollouts)
        return error_no_memory(error);
    net_roll_out_all(net, NULL, rollouts);
    return rollouts_check(rollouts, error);
}

static struct net *open_net(const struct weights *weights, struct device *device, char *model,
                            struct arena *arena, struct error *error) {
    snprintf(model, MODEL_NAME_SIZE, "%016" PRIx64, weights_fingerprint(weights));
    struct net *net = net_open(weights, device, error);
    if (!net || device->streams > 0 || warm_up(net, arena, error))
        return net;
    net_close(net);
    return NULL;
}

static bool agrees_with_cpu(const struct weights *weights, struct device *device,
                            struct error *error) {
    struct device *cpu = cpu_open(cpu_best_level(), error);
    bool agrees = cpu && probe_compare(weights, device, cpu, error);
    if (cpu)
        cpu->ops->close(cpu);
    return agrees;
}

struct net *solver_load_net(const struct solver *solver, const char *path,
                            char model[MODEL_NAME_SIZE], struct error *error) {
    struct arena arena = {0};
    struct device *device = solver->device;
    const struct weights *weights = weights_load(path, &arena, error);
    struct net *net = NULL;
    if (weights && (device->streams == 0 || agrees_with_cpu(weights, device, error)))
        net = open_net(weights, device, model, &arena, error);
    arena_free(&arena);
    return net;
}

bool solver_open(struct solver *solver, const struct solver_options *options, struct error *error) {
    *solver = (struct solver){0};
    struct arena arena = {0};
    const struct weights *weights = weights_load(options->weights, &arena, error);
    if (weights)
        solver->device = solver_device(options, weights, &solver->module_error, error);
    if (solver->device)
        solver->net = open_net(weights, solver->device, solver->model, &arena, error);
    if (solver->net)
        solver->pool = pool_open(options->cores, error);
    arena_free(&arena);
    if (!solver->pool)
        solver_close(solver);
    return solver->pool != NULL;
}

void solver_close(struct solver *solver) {
    pool_close(solver->pool);
    net_close(solver->net);
    if (solver->device)
        solver->device->ops->close(solver->device);
    *solver = (struct solver){0};
}
