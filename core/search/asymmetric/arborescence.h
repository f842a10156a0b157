// The cheapest way to enter each node by one leg so that all can be reached from node 0, on a
// sparse graph (Chu, Liu and Edmonds, with Tarjan's heaps). Every cycle through all nodes is such a
// way.
#pragma once

#include "core/search/asymmetric/candidates.h"

enum { MAX_INLETS = 24 };

// The legs that enter each node. All nodes must be within reach of node 0.
struct inlets {
    int *count;             // [n]
    struct neighbour *legs; // [n, MAX_INLETS], with the node that each leaves
};

struct arborescence;

// The caller checks the arena for failure.
struct arborescence *arborescence_new(int n, struct arena *arena);

// A leg costs toll[from] more than it says. Writes the leg that enters each node.
void arborescence_solve(struct arborescence *tree, const struct inlets *inlets, const int64_t *toll,
                        struct neighbour *chosen);

// The last solution's dual is a price on entering each of some nested sets of nodes. Writes what
// these prices come to for each leg from a node, whether it is in the sparse graph or not. The
// solution is the cheapest on the complete graph too if no leg, with its toll, costs less than
// that.
void arborescence_prices(struct arborescence *tree, int from, int64_t *prices);

// The prices of all the sets that hold a node.
int64_t arborescence_price(const struct arborescence *tree, int node);
