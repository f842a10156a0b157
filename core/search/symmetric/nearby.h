// Finds the nodes that are cheapest to reach from a node: through a tree of boxes for points, and
// by reading a row for a matrix. The dummy is never found, and cannot be asked about.
//
// Each node has a price, which is added to the cost of reaching it, and a group. Both start as if
// there were none: prices of 0, and a group to each node. Threads may share queries.
#pragma once

#include "core/search/shortlist.h"

struct nearby {
    const struct graph *graph;
    int count;           // the nodes but the dummy
    int leaves;          // a power of two
    struct cell *cells;  // [2 * leaves], a heap from 1 over runs of nodes
    int64_t *price;      // [n]
    int *group;          // [n], at least 0, or NO_GROUP for a node that is not to be found
    double rate, margin; // a cost is at least rate * distance - margin
};

enum { ANY_QUADRANT = -1, NO_GROUP = -2 };

struct query {
    int from;
    int quadrant;  // 0 to 3, for points alone, or ANY_QUADRANT
    int wanted;    // at least 1
    int64_t below; // only nodes that cost less, price included
};

bool nearby_open(struct nearby *nearby, const struct graph *graph, struct arena *arena);

// To be called after writing to `price` or `group`.
void nearby_refresh(struct nearby *nearby);

// Writes the cheapest nodes outside the group of `from`, cheapest first, and returns their number.
int nearby_find(const struct nearby *nearby, struct query query, struct neighbour *found);

int nearby_quadrant(const struct nearby *nearby, int from, int to);
