// A sparse graph with every edge that a good cycle is likely to want.
#pragma once

#include "core/search/meter.h"
#include "core/search/symmetric/nearby.h"

struct edge {
    int a, b; // a is the lower
    int64_t cost;
};

// A 1-tree is a spanning tree of all nodes but the hub, and two edges at the hub. Every cycle is
// one, so the cheapest is a lower bound, whatever prices are added to the nodes.
struct web {
    const struct graph *graph;
    struct meter *meter;
    struct arena *arena;
    struct nearby nearby; // with the nodes' prices
    int hub;              // the dummy, if there is one

    struct edge *edges;
    int count, room;
    int *last_at, *earlier; // [node], [edge]: a list of the edges whose lower end is that node

    // What the last web_add_neighbours() found at each node
    int64_t *horizon;          // the web has every edge that costs less, with the far end's price
    uint8_t (*in_quadrant)[4]; // of the neighbours

    struct edge *lightest; // [n], for web_span()
    int *leader;           // [n]
};

// Begins with no edges. After any call, the caller checks the arena for failure.
void web_open(struct web *web, const struct graph *graph, struct meter *meter, struct arena *arena);

void web_add_cycle(struct web *web, const int *cycle);

// nearby_find(), with its work counted.
int web_find(struct web *web, struct query query, struct neighbour *found);

// Adds each node's cheapest neighbours at the present prices. The next two calls build on this one,
// so the prices must not change in between.
void web_add_neighbours(struct web *web, int wanted);

// For points: adds more, until each node has so many in each quadrant.
void web_add_quadrants(struct web *web, int wanted);

// Adds the cheapest 1-tree of the complete graph, and returns the bound that it proves: 0 if the
// budget is spent first.
int64_t web_span(struct web *web);
