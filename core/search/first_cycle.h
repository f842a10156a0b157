// Cycles that take no search. They have the graph's fixed edges.
#pragma once

#include "core/search/graph.h"

// In the order of the nodes, which for points is that of a space-filling curve.
void plain_cycle(const struct graph *graph, int *cycle);

// For a matrix: on to the nearest node each time. It reads the instance's own costs, half of them
// once, so the graph need not have any.
void nearest_cycle(const struct graph *graph, int *cycle);

// Strings together the runs that some edges make. `links` is as a graph's `fixed`.
void cycle_of_runs(const int (*links)[2], int n, int *cycle);
