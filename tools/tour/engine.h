// Solves requests for a command. The network is loaded only when a request first needs it.
#pragma once

#include "core/solve.h"
#include "tools/tour/status.h"

struct engine {
    struct solver_options options;
    struct solver solver;
    struct status status;
};

// An answer, and the seconds that it took. Loading the network is not among them.
struct outcome {
    struct answer answer;
    double cpu, wall, rollouts;
};

// From here on Ctrl-C ends a search early, and the status shows. The engine must not move.
void engine_open(struct engine *engine, const struct solver_options *options);
void engine_close(struct engine *engine);

// The answer's tour lives in the arena.
bool engine_solve(struct engine *engine, const struct request *request, double time_limit,
                  struct arena *arena, struct outcome *outcome, struct error *error);

// Fails with ERROR_TIME after Ctrl-C, for a command that has no use for a search cut short.
bool engine_may_go_on(struct error *error);
