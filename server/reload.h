// Reads the weights and the API key again, on the pool, while requests go on. Either both change or
// neither does. Everything here belongs to the loop's thread.
#pragma once

#include "server/api_key.h"
#include "server/service.h"

#include <uv.h>

// The caller sets the first group of fields and zeroes the others.
struct reload {
    struct service *service;
    const struct options *options;
    struct api_key *api_key;
    void (*done)(void *context); // whether or not it failed
    void *context;

    bool under_way, asked_again;
    uv_async_t wake;
    struct task task;
    atomic_bool finished; // the task has written the fields below
    struct error error;
    struct api_key new_key;
    char new_model[MODEL_NAME_SIZE];
};

// Its handle is closed with the loop's others, after the service.
bool reload_open(struct reload *reload, uv_loop_t *loop, struct error *error);

void reload_begin(struct reload *reload);
