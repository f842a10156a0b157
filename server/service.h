// What every request's work shares: the solver, the batcher before it, and what it is bound by and
// reports to.
#pragma once

#include "server/batcher.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/room.h"

struct service {
    struct solver solver; // its `net` is the batcher's, and its `model` the loop's
    struct batcher *batcher;
    struct limits limits;
    struct room room;
    struct metrics metrics;
    struct log *log;
};

bool service_open(struct service *service, const struct options *options, struct log *log,
                  struct error *error);

// Waits for all work first.
void service_close(struct service *service);
