// What solving needs, opened once for a program: cores, a device, and the network on it.
#pragma once

#include "core/base/pool.h"
#include "core/net/net.h"

struct solver_options {
    const char *weights; // a safetensors file; NULL for the embedded model
    const char *backend; // "cpu" or NULL, the name of a module that is required, or "auto"
    bool exact;          // keep all products in float32
    int cores;
};

enum { MODEL_NAME_SIZE = 32 };

struct solver {
    struct pool *pool;
    struct device *device;
    struct net *net;
    char model[MODEL_NAME_SIZE]; // a fingerprint of the weights
    struct error module_error;   // why the module was passed over, if it was
};

// The device that the options ask for. A module is used only if it agrees with the CPU on a fixed
// instance, and `module_error` says why one that was not required was passed over.
struct device *solver_device(const struct solver_options *options, const struct weights *weights,
                             struct error *module_error, struct error *error);

bool solver_open(struct solver *solver, const struct solver_options *options, struct error *error);

// Another network for the solver's device, and its fingerprint, checked as the first was. `path` is
// like the options' `weights`.
struct net *solver_load_net(const struct solver *solver, const char *path,
                            char model[MODEL_NAME_SIZE], struct error *error);

// Waits for the pool's tasks first.
void solver_close(struct solver *solver);
