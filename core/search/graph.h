// The one inner problem: the shortest cycle through all nodes, on whole-number costs.
//
// A node stands for one or more stops, and a path is closed by a dummy stop that costs nothing to
// reach. With symmetric costs, stops in one place share a node, and the ends become fixed edges.
// With asymmetric costs, stops that must follow one another share a node, so nothing is left fixed.
// A cycle is an array of all nodes in order. Any number of threads may read a graph.
#pragma once

#include "core/base/arena.h"
#include "core/base/budget.h"
#include "core/base/error.h"
#include "core/problem/instance.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_NODE = -1 };

// No cycle costs more, forbidden legs and all, which leaves room for sums of a few such numbers.
#define GRAPH_MAX_LENGTH ((int64_t)1 << 58)

// Where a node lies. Up to rounding, costs grow with the distance between sites in the graph's
// norm.
struct site {
    double x, y, z;
};

enum norm { NORM_EUCLIDEAN, NORM_MANHATTAN, NORM_CHEBYSHEV };

struct graph {
    int n; // at least 1
    bool symmetric;
    enum metric metric;
    const int64_t *matrix;    // [from, to], with 0 on the diagonal, if the metric is METRIC_MATRIX
    const struct site *sites; // [n] otherwise
    enum norm norm;
    int dummy;             // if symmetric, the last node or NO_NODE; its site means nothing
    const int (*fixed)[2]; // [n] partners in fixed edges, NO_NODE last; NULL if there are none

    // The cost of a forbidden leg. A cycle takes one exactly if it costs this much or more.
    int64_t forbidden;
    int64_t grain; // divides every cost

    // The way back to the instance
    const struct instance *instance;
    const int *first_stop; // [n]; the dummy stop is instance->n
    const int *next_stop;  // [stop] in the same node, or NO_STOP
    const int *node_of;    // [stop] for a node's first stop, and NO_NODE for the others
    int exponent;          // a cost is the instance's times 2^exponent, rounded down
    double scale;          // 2^exponent, for the metrics that need it
    double ceiling;        // the instance's costs are capped at this
    double offset;         // the legs within nodes
    double slack; // the most by which a cycle can overstate a tour, in the instance's units
    bool exact;   // no cost was rounded
};

// The graph lives in the arena, and refers to the instance. `ceiling` is the length of a known
// tour, or INFINITY. Fails with ERROR_INFEASIBLE if the fixed legs and the ends rule out every
// tour. If the budget is spent, a large matrix may be left NULL.
bool graph_build(struct graph *graph, const struct instance *instance, double ceiling,
                 const struct budget *budget, struct arena *arena, struct error *error);

// Whether huge costs have left too few digits to tell a tour of this length from its rivals. If so,
// build the graph again with that length as its ceiling, and search on from the tour.
bool graph_too_coarse(const struct graph *graph, double length);

// The tour must pass tour_check().
void graph_cycle_of_tour(const struct graph *graph, const int *tour, int *cycle);

// The cycle must have the fixed edges. The tour comes out as tour_orient() leaves it.
void graph_tour_of_cycle(const struct graph *graph, const int *cycle, int *tour);

int64_t graph_length(const struct graph *graph, const int *cycle);

// Turns a lower bound on cycles into one on the instance's tours: INFINITY if it proves that every
// tour takes a forbidden leg.
double graph_lower_bound(const struct graph *graph, int64_t bound);

// For graph_cost(): the metrics that are not worth inlining.
__attribute__((pure)) int64_t graph_other_cost(const struct graph *graph, int from, int to);

// At least 0. The nodes must differ.
static inline int64_t graph_cost(const struct graph *graph, int from, int to) {
    if (graph->metric == METRIC_MATRIX)
        return graph->matrix[(size_t)from * graph->n + to];
    if (from == graph->dummy || to == graph->dummy)
        return 0;
    double dx = graph->sites[from].x - graph->sites[to].x;
    double dy = graph->sites[from].y - graph->sites[to].y;
    if (graph->metric == METRIC_EUCLIDEAN)
        return (int64_t)sqrt(dx * dx + dy * dy);
    if (graph->metric == METRIC_EUC_2D && graph->exact)
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): this is how TSPLIB defines it
        return (int64_t)(sqrt(dx * dx + dy * dy) + 0.5) << graph->exponent;
    return graph_other_cost(graph, from, to);
}

static inline int graph_last_stop(const struct graph *graph, int node) {
    int stop = graph->first_stop[node];
    while (graph->next_stop[stop] != NO_STOP)
        stop = graph->next_stop[stop];
    return stop;
}

// Of a node's two links, the one that does not lead back.
static inline int link_after(const int links[2], int previous) {
    return links[0] == previous ? links[1] : links[0];
}

static inline bool graph_has_fixed(const struct graph *graph, int node) {
    return graph->fixed && graph->fixed[node][0] != NO_NODE;
}

static inline bool graph_is_fixed(const struct graph *graph, int a, int b) {
    return graph->fixed && (graph->fixed[a][0] == b || graph->fixed[a][1] == b);
}

// Cycles this long or longer are no better than `best`: they take a forbidden leg, or differ only
// in the last digits of the instance's costs.
static inline int64_t worth_below(const struct graph *graph, int64_t best) {
    if (best >= graph->forbidden)
        return graph->forbidden;
    return graph->exact && best / graph->grain < (int64_t)1 << 40 ? best : best - (best >> 40);
}

// Whether a lower bound shows that no cycle is better than one of this length.
static inline bool graph_is_proven(const struct graph *graph, int64_t length, int64_t bound) {
    return bound > worth_below(graph, length) - graph->grain;
}
