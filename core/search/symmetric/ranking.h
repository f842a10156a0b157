// The edges that moves may add: for each node, those of the lowest α-nearness.
#pragma once

#include "core/search/symmetric/web.h"

enum { RANKED = 8 };

struct choice {
    int64_t cost; // with the prices of both ends
    int node;
    bool in_tree; // its α-nearness is 0
};

#define NO_CHOICE ((struct choice){INT64_MAX, NO_NODE, false})

// Prices change no cycle's rank, but make an edge's cost a far better guide to its worth.
struct ranking {
    const struct graph *graph;
    int64_t *price;    // [n]
    int64_t *cheapest; // [n]: the lowest cost of the node's choices
    struct choice (
        *choices)[RANKED]; // [n], the best first and then NO_CHOICE; no fixed edge is among them
};

// The caller checks the arena for failure.
struct ranking ranking_new(const struct graph *graph, int n, struct arena *arena);

// Fills it in from the web's edges and prices, unless the budget is spent or the web's arena fails.
void rank_edges(const struct web *web, struct ranking *ranking);

// The same by cost alone, which is far quicker and a poorer guide.
void rank_by_cost(const struct web *web, struct ranking *ranking);

// The edge's place among the choices of `from`, or RANKED if it has none.
static inline int rank_of(const struct ranking *ranking, int from, int to) {
    int rank = 0;
    while (rank < RANKED && ranking->choices[from][rank].node != to)
        rank++;
    return rank;
}

static inline int64_t priced_cost(const struct ranking *ranking, int a, int b) {
    return graph_cost(ranking->graph, a, b) + ranking->price[a] + ranking->price[b];
}
