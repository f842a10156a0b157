// A rough cycle, from a random walk along ranked edges.
#pragma once

#include "core/base/random.h"
#include "core/search/ring.h"
#include "core/search/symmetric/ranking.h"

struct walk {
    const struct ranking *ranking;
    const struct ring *guide;    // optional: the walk mostly keeps to its edges in the 1-tree
    const struct ring *fallback; // any cycle, to follow out of dead ends
    bool *visited;               // [n], scratch
    struct random *random;
};

// The cycle has the graph's fixed edges.
void walk_ranking(struct walk walk, int *cycle);
