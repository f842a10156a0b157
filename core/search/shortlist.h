// The few cheapest of many nodes, in order.
#pragma once

#include "core/search/graph.h"

struct neighbour {
    int64_t cost;
    int node;
};

// Empties a list: its places are NO_NODE until something costs less than `below`.
static inline void shortlist_clear(struct neighbour *list, int size, int64_t below) {
    for (int i = 0; i < size; i++)
        list[i] = (struct neighbour){below, NO_NODE};
}

// Of equal costs, the first to be offered stays ahead.
static inline void shortlist_offer(struct neighbour *list, int size, int node, int64_t cost) {
    int place = size - 1;
    if (cost >= list[place].cost)
        return;
    for (; place > 0 && cost < list[place - 1].cost; place--)
        list[place] = list[place - 1];
    list[place] = (struct neighbour){cost, node};
}
