#include "core/search/symmetric/nearby.h"

#include "core/base/macros.h"

// The graph numbers its nodes along a space-filling curve, so a run of them makes a compact box.
enum { LEAF = 8 };

enum { MIXED = -1, EMPTY = NO_GROUP };

struct cell {
    double low[3], high[3];
    int64_t price; // the lowest
    int group;     // of all its nodes, or MIXED or EMPTY
};

struct probe {
    const struct nearby *nearby;
    struct query query;
    double at[3];
    int axes[2];
    int group;
    struct neighbour *found;
};

static double coordinate(const struct site *site, int axis) {
    return axis == 0 ? site->x : axis == 1 ? site->y : site->z;
}

// The two axes that span the surface best at a site.
static void surface_axes(const struct graph *graph, int node, int axes[2]) {
    struct site s = graph->sites[node];
    bool sphere = graph->metric == METRIC_GREAT_CIRCLE || graph->metric == METRIC_GEO;
    int normal = !sphere || fabs(s.z) >= MAX(fabs(s.x), fabs(s.y)) ? 2 : fabs(s.y) > fabs(s.x);
    axes[0] = normal == 0;
    axes[1] = normal == 2 ? 1 : 2;
}

// Each quadrant has one of its two borders, so that a grid has a neighbour in all four.
static int quadrant_of(const struct graph *graph, const int axes[2], int from, int to) {
    const struct site *a = &graph->sites[from], *b = &graph->sites[to];
    double u = coordinate(b, axes[0]) - coordinate(a, axes[0]);
    double v = coordinate(b, axes[1]) - coordinate(a, axes[1]);
    return (u < 0 || (u == 0 && v > 0)) + 2 * (v < 0 || (v == 0 && u < 0));
}

int nearby_quadrant(const struct nearby *nearby, int from, int to) {
    int axes[2];
    surface_axes(nearby->graph, from, axes);
    return quadrant_of(nearby->graph, axes, from, to);
}

static int join_groups(int a, int b) {
    return a == EMPTY ? b : b == EMPTY || a == b ? a : MIXED;
}

static void summarise(struct nearby *nearby, int index) {
    struct cell *cell = &nearby->cells[index];
    if (index < nearby->leaves) {
        const struct cell *halves = &nearby->cells[2 * index];
        cell->price = MIN(halves[0].price, halves[1].price);
        cell->group = join_groups(halves[0].group, halves[1].group);
        return;
    }
    cell->price = INT64_MAX;
    cell->group = EMPTY;
    int first = (index - nearby->leaves) * LEAF;
    for (int node = first; node < MIN(first + LEAF, nearby->count); node++) {
        cell->price = MIN(cell->price, nearby->price[node]);
        cell->group = join_groups(cell->group, nearby->group[node]);
    }
}

void nearby_refresh(struct nearby *nearby) {
    for (int index = 2 * nearby->leaves - 1; index > 0; index--)
        summarise(nearby, index);
}

static void fit_box(struct nearby *nearby, int index, int axis) {
    double low = INFINITY, high = -INFINITY;
    if (index < nearby->leaves) {
        const struct cell *halves = &nearby->cells[2 * index];
        low = MIN(halves[0].low[axis], halves[1].low[axis]);
        high = MAX(halves[0].high[axis], halves[1].high[axis]);
    } else {
        int first = (index - nearby->leaves) * LEAF;
        for (int node = first; node < MIN(first + LEAF, nearby->count); node++) {
            double at = coordinate(&nearby->graph->sites[node], axis);
            low = MIN(low, at);
            high = MAX(high, at);
        }
    }
    nearby->cells[index].low[axis] = low;
    nearby->cells[index].high[axis] = high;
}

static double cost_per_distance(const struct graph *graph) {
    switch (graph->metric) {
    case METRIC_EUCLIDEAN:
    case METRIC_MANHATTAN:
    case METRIC_CHEBYSHEV:
        return 1;
    case METRIC_GREAT_CIRCLE:
        return EARTH_RADIUS_METRES * graph->scale;
    case METRIC_GEO:
        return 6378 * graph->scale;
    case METRIC_ATT:
        return graph->scale / sqrt(10);
    default:
        return graph->scale;
    }
}

bool nearby_open(struct nearby *nearby, const struct graph *graph, struct arena *arena) {
    *nearby = (struct nearby){.graph = graph, .count = graph->n - (graph->dummy != NO_NODE)};
    nearby->price = ARENA_NEW(arena, int64_t, graph->n);
    nearby->group = ARENA_NEW(arena, int, graph->n);
    if (graph->sites) {
        for (nearby->leaves = 1; nearby->leaves * LEAF < nearby->count;)
            nearby->leaves *= 2;
        nearby->cells = ARENA_NEW(arena, struct cell, 2 * nearby->leaves);
        nearby->rate = cost_per_distance(graph) * (1 - 0x1p-48);
        nearby->margin = 1 + (graph->metric > METRIC_MATRIX ? graph->scale / 2 : 0);
    }
    if (arena->failed)
        return false;
    for (int node = 0; node < graph->n; node++)
        nearby->group[node] = node;
    for (int index = 2 * nearby->leaves - 1; index > 0; index--)
        for (int axis = 0; axis < 3; axis++)
            fit_box(nearby, index, axis);
    nearby_refresh(nearby);
    return true;
}

static bool reaches_quadrant(const struct probe *probe, const struct cell *cell) {
    int u = probe->axes[0], v = probe->axes[1];
    double left = cell->low[u] - probe->at[u], right = cell->high[u] - probe->at[u];
    double bottom = cell->low[v] - probe->at[v], top = cell->high[v] - probe->at[v];
    switch (probe->query.quadrant) {
    case 0:
        return right > 0 && top >= 0;
    case 1:
        return left <= 0 && top > 0;
    case 2:
        return right >= 0 && bottom < 0;
    case 3:
        return left < 0 && bottom <= 0;
    default:
        return true;
    }
}

// No node of the cell that the probe may find costs less.
static int64_t least_cost(const struct probe *probe, const struct cell *cell) {
    if (cell->group == EMPTY || cell->group == probe->group || !reaches_quadrant(probe, cell))
        return INT64_MAX;
    double d[3];
    for (int axis = 0; axis < 3; axis++) {
        double inside = MIN(MAX(probe->at[axis], cell->low[axis]), cell->high[axis]);
        d[axis] = fabs(inside - probe->at[axis]);
    }
    const struct nearby *nearby = probe->nearby;
    double distance = nearby->graph->norm == NORM_EUCLIDEAN
                          ? sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2])
                      : nearby->graph->norm == NORM_MANHATTAN ? d[0] + d[1]
                                                              : MAX(d[0], d[1]);
    int64_t cost = (int64_t)(distance * nearby->rate - nearby->margin);
    return MAX(cost, 0) + cell->price;
}

static inline void consider(struct probe *probe, int node) {
    const struct nearby *nearby = probe->nearby;
    struct query *query = &probe->query;
    if (nearby->group[node] == probe->group || nearby->group[node] == NO_GROUP)
        return;
    int64_t cost = graph_cost(nearby->graph, query->from, node) + nearby->price[node];
    if (cost >= query->below ||
        (query->quadrant != ANY_QUADRANT &&
         query->quadrant != quadrant_of(nearby->graph, probe->axes, query->from, node)))
        return;
    shortlist_offer(probe->found, query->wanted, node, cost);
    query->below = probe->found[query->wanted - 1].cost;
}

// Most of a row costs too much, and is ruled out by this loop alone.
static void read_row(struct probe *probe, int first, int end) {
    const struct graph *graph = probe->nearby->graph;
    const int64_t *row = graph->matrix + (size_t)probe->query.from * graph->n;
    const int64_t *price = probe->nearby->price;
    for (int node = first; node < end; node++)
        if (row[node] + price[node] < probe->query.below)
            consider(probe, node);
}

static void descend(struct probe *probe, int index) {
    const struct nearby *nearby = probe->nearby;
    if (index >= nearby->leaves) {
        int first = (index - nearby->leaves) * LEAF;
        for (int node = first; node < MIN(first + LEAF, nearby->count); node++)
            consider(probe, node);
        return;
    }
    int64_t least[2] = {least_cost(probe, &nearby->cells[2 * index]),
                        least_cost(probe, &nearby->cells[2 * index + 1])};
    int nearer = least[1] < least[0];
    if (least[nearer] < probe->query.below)
        descend(probe, 2 * index + nearer);
    if (least[!nearer] < probe->query.below)
        descend(probe, 2 * index + !nearer);
}

// From the node's own leaf outwards.
static void climb(struct probe *probe) {
    const struct nearby *nearby = probe->nearby;
    const int from = probe->query.from;
    for (int axis = 0; axis < 3; axis++)
        probe->at[axis] = coordinate(&nearby->graph->sites[from], axis);
    surface_axes(nearby->graph, from, probe->axes);
    int index = nearby->leaves + from / LEAF;
    descend(probe, index);
    for (; index > 1; index /= 2)
        if (least_cost(probe, &nearby->cells[index ^ 1]) < probe->query.below)
            descend(probe, index ^ 1);
}

int nearby_find(const struct nearby *nearby, struct query query, struct neighbour *found) {
    struct probe probe = {nearby, query, .group = nearby->group[query.from], .found = found};
    shortlist_clear(found, query.wanted, query.below);
    if (nearby->cells) {
        climb(&probe);
    } else { // from the node onwards, so that equal costs do not send every node to the same few
        read_row(&probe, query.from + 1, nearby->count);
        read_row(&probe, 0, query.from);
    }
    int count = query.wanted;
    while (count > 0 && found[count - 1].node == NO_NODE)
        count--;
    return count;
}
