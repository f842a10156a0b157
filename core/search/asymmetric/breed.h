// A population of cycles with asymmetric costs, bred by edge assembly.
#pragma once

#include "core/search/asymmetric/candidates.h"
#include "core/search/crew.h"
#include "core/search/ring.h"

struct breeding_plan {
    const struct graph *graph;
    const struct candidates *candidates;
    int size;     // at least 2
    int kicks;    // for each founder
    int patience; // generations in a row that may leave the shortest cycle as it is
    int work;     // the most for each node of each member, in each of three stages
    int64_t goal; // a length that cannot be beaten
    uint64_t seed;
};

// Breeds a new population, which `best` joins once it has converged, and replaces `best` if it ends
// with a shorter cycle. Returns false if memory runs out.
bool breed_asymmetric(const struct crew *crew, const struct breeding_plan *plan, struct ring *best);
