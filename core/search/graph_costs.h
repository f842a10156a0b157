// The part of graph_build() that makes whole numbers of the costs, once the nodes are known.
#pragma once

#include "core/search/graph.h"

// These return false if memory runs out.
bool graph_scale_matrix(struct graph *graph, const struct budget *budget, struct arena *arena);
bool graph_scale_points(struct graph *graph, struct arena *arena);

// instance_cost(), for the dummy stop too.
static inline double graph_leg_cost(const struct instance *instance, int from, int to) {
    return from == instance->n || to == instance->n ? 0 : instance_cost(instance, from, to);
}
