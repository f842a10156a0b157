// Local search: a near-optimal tour for any instance, with no network.
#pragma once

#include "core/base/budget.h"
#include "core/base/error.h"
#include "core/base/pool.h"
#include "core/problem/instance.h"

#include <stdint.h>

enum effort {
    EFFORT_STANDARD, // an amount of work, not of time
    EFFORT_FAST,     // a smaller one
    EFFORT_BEST,     // until it has converged
};

struct search_options {
    enum effort effort;
    uint64_t seed;
    bool bound;

    // Tours to start from, whose legs also become candidates: [tour_count, n]. Each passes
    // tour_check(), but may take forbidden legs.
    const int *tours;
    int tour_count;

    const struct budget *budget; // optional
    struct pool *pool;           // optional
    _Atomic double *shortest;    // optional: lowered to about the best length so far, for display
};

struct search_result {
    double lower_bound; // if asked for: no tour is shorter
    bool cut_short;     // the budget ended the work
};

// Writes a tour that passes tour_check() and takes no forbidden leg, however little time there is.
// Unless it was cut short, the tour depends on neither the clock nor the number of threads.
bool search(const struct instance *instance, const struct search_options *options, int *tour,
            struct search_result *result, struct error *error);
