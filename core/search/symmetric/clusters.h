// Single-linkage clusters of the nodes. A tight cluster gets its second edge in a 1-tree only when
// all of its prices fall by its distance from the rest, which steps of single nodes take far too
// long to do. So the ascent takes a step for every cluster, in proportion to how far apart it lies.
#pragma once

#include "core/search/symmetric/one_tree.h"

// The first n are the nodes themselves. A cluster comes after its two parts.
struct clusters {
    int n, count;
    int *parent;   // [count]; the last has none
    double *scale; // [count]
    double *sum;   // [count], scratch
};

// From a 1-tree with no prices. No single node's scale is below `least_scale`. The caller checks
// the arena for failure.
struct clusters clusters_new(const struct one_tree *tree, double least_scale, struct arena *arena);

// Replaces each node's wish to rise with the sum of the steps of the clusters that it is in.
void clusters_step(const struct clusters *clusters, const double *wishes, double *steps);
