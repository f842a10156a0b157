#pragma once

#include "core/search/graph.h"
#include "core/search/search.h"

// Tells whoever is watching of a cycle of this length.
static inline void progress_tell(const struct search_options *options, const struct graph *graph,
                                 int64_t length) {
    if (options->shortest)
        *options->shortest = fmin(*options->shortest, graph_lower_bound(graph, length));
}
