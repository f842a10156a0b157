// What a search needs round it where most legs of a matrix are forbidden, or so dear that they are
// meant to be: help in finding any tour that avoids them, and proofs that none does.
#pragma once

#include "core/search/graph.h"
#include "core/search/search.h"

// Runs hunt_graph() on a matrix that is too large for the exact method, twice if need be, and keeps
// to its terms. The lower bound is INFINITY if every cycle is proven to take a forbidden leg.
bool sparse_search(const struct graph *graph, const struct search_options *options, int *cycle,
                   struct search_result *result, struct error *error);
