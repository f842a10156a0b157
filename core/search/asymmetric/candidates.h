// For each node, the few legs out of it and into it that are most likely to be in a good tour.
#pragma once

#include "core/search/meter.h"
#include "core/search/shortlist.h"

enum { CANDIDATES = 8 };

// Each is [n], and each list is in the order of rank, the best first.
struct candidates {
    struct neighbour (*out)[CANDIDATES], (*in)[CANDIDATES];

    // What any tour pays to leave a node and to enter it, as a lower bound sees it. A leg is cheap
    // if it costs little more than these two.
    int64_t *leave, *enter;
};

// Fills ranks[to] for the legs from a node. Lower is better.
typedef void rank_row(void *context, int from, int64_t *ranks);

// The caller checks the arena for failure.
struct candidates candidates_new(int n, struct arena *arena);

// Fills the lists, unless the budget is spent first. `ranks` is scratch: [n].
void candidates_choose(struct candidates *candidates, const struct graph *graph, rank_row *rank,
                       void *context, int64_t *ranks, struct meter *meter);
