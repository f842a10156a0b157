// Ways to make a good cycle. A trial walks into a new one that keeps much of the best, improves it,
// and merges the two.
#pragma once

#include "core/search/symmetric/assembly.h"
#include "core/search/symmetric/kopt.h"

// What one thread needs to search graphs of up to some size.
struct workshop {
    struct meter *meter;
    struct kopt *kopt;
    struct assembly assembly;
    struct ring spare;
    bool *visited;
};

// The caller checks the arena for failure.
struct workshop workshop_new(int room, struct meter *meter, struct arena *arena);

// Replaces `best` with an improved greedy cycle, if that is shorter. The web's arena shows a
// failure.
void workshop_begin(struct workshop *shop, struct web *web, const struct ranking *ranking,
                    struct ring *best);

// Makes an improved random cycle. `fallback` is any cycle, to follow out of dead ends.
void workshop_found(struct workshop *shop, const struct ranking *ranking,
                    const struct ring *fallback, struct random *random, struct ring *made);

// Improves a copy of a cycle from elsewhere, and merges that into `best`.
void workshop_merge(struct workshop *shop, const struct ranking *ranking, const int *cycle,
                    struct random *random, struct ring *best);

// Stops early if `bound` proves the cycle.
void run_trials(struct workshop *shop, const struct ranking *ranking, int trials, int64_t bound,
                struct random *random, struct ring *best);
