#include "core/search/graph.h"

#include "core/problem/tour.h"
#include "core/search/curve.h"
#include "core/search/graph_costs.h"

// Where rounding breaks the triangle inequality, a second visit to a place can shorten a tour. So
// this many stops in one place keep nodes of their own.
enum { ROUNDED_COPIES = 4 };

struct builder {
    struct graph *graph;
    const struct instance *instance;
    const struct budget *budget;
    int stops;       // with the dummy
    int (*links)[2]; // [stop] across fixed legs; if asymmetric, the stop after and the stop before
    bool linked;
    int *first_stop, *next_stop, *node_of;
};

static bool is_symmetric(const struct instance *instance) {
    size_t n = instance->n;
    for (size_t i = 0; instance->metric == METRIC_MATRIX && i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (instance->matrix[i * n + j] != instance->matrix[j * n + i])
                return false;
    return true;
}

static bool link_stops(struct builder *b, int from, int to, struct error *error) {
    bool symmetric = b->graph->symmetric;
    if (from == NO_STOP || to == NO_STOP || from == to || b->links[from][0] == to ||
        (symmetric && b->links[from][1] == to))
        return true;
    int *out = &b->links[from][symmetric && b->links[from][0] != NO_STOP];
    int *in = &b->links[to][!symmetric || b->links[to][0] != NO_STOP];
    if (*out != NO_STOP || *in != NO_STOP)
        return error_set(error, ERROR_INFEASIBLE, "no tour exists: stop %d has too many fixed legs",
                         *out != NO_STOP ? from : to);
    if (isinf(graph_leg_cost(b->instance, from, to)))
        return error_set(
            error, ERROR_INFEASIBLE,
            "no tour exists: the leg from stop %d to stop %d is required but forbidden", from, to);
    *out = to;
    *in = from;
    b->linked = true;
    return true;
}

// Fixed legs may form a ring only if it holds every stop.
static bool check_rings(const struct builder *b, bool *seen, struct error *error) {
    for (int start = 0; start < b->stops; start++) {
        int size = 0, stop = start;
        for (int previous = NO_STOP; stop != NO_STOP && !seen[stop]; size++) {
            seen[stop] = true;
            int next =
                b->graph->symmetric ? link_after(b->links[stop], previous) : b->links[stop][0];
            previous = stop;
            stop = next;
        }
        if (stop == start && size > 0 && size < b->stops)
            return error_set(error, ERROR_INFEASIBLE,
                             "no tour exists: the fixed legs close a loop through stop %d", start);
    }
    return true;
}

static bool link_all(struct builder *b, struct arena *scratch, struct error *error) {
    const struct instance *instance = b->instance;
    bool ok = instance->closed ? link_stops(b, instance->end, instance->start, error)
                               : link_stops(b, instance->n, instance->start, error) &&
                                     link_stops(b, instance->end, instance->n, error);
    for (int i = 0; ok && i < instance->fixed_count; i++)
        ok = link_stops(b, instance->fixed[i].from, instance->fixed[i].to, error);
    if (!ok || !b->linked)
        return ok;
    bool *seen = ARENA_NEW(scratch, bool, b->stops);
    return seen ? check_rings(b, seen, error) : error_no_memory(error);
}

static void add_node(struct builder *b, int stop) {
    b->node_of[stop] = b->graph->n;
    b->first_stop[b->graph->n++] = stop;
}

// A node to each run of fixed legs.
static void chain_stops(struct builder *b) {
    struct graph *graph = b->graph;
    for (int stop = 0; stop < b->stops; stop++)
        if (b->links[stop][1] == NO_STOP)
            add_node(b, stop);
    if (graph->n == 0) // they form one ring
        add_node(b, 0);
    for (int stop = 0; stop < b->stops; stop++) {
        int next = b->links[stop][0];
        if (next != NO_STOP && b->node_of[next] == NO_NODE)
            b->next_stop[stop] = next;
        if (next == NO_STOP && graph->n == 1)
            next = b->first_stop[0];
        if (next != NO_STOP)
            graph->offset += graph_leg_cost(b->instance, stop, next);
    }
}

// A node to each place, in the order of a space-filling curve, which keeps neighbours close in
// memory. A stop with a fixed leg has a node to itself.
static bool merge_stops(struct builder *b, struct arena *scratch) {
    const struct instance *instance = b->instance;
    struct curve_point *points = ARENA_NEW(scratch, struct curve_point, instance->n);
    if (!points)
        return false;
    for (int i = 0; i < instance->n; i++)
        points[i] = (struct curve_point){{instance->points[i].x, instance->points[i].y}, i};
    curve_sort(points, instance->n, b->budget);

    enum metric metric = instance->metric;
    bool shortcuts = metric > METRIC_MATRIX && metric != METRIC_CEIL_2D && metric != METRIC_ATT;
    int copies = 0, last = NO_STOP;
    for (int i = 0; i < instance->n; i++) {
        int stop = points[i].index;
        if (i > 0 &&
            (points[i].at[0] != points[i - 1].at[0] || points[i].at[1] != points[i - 1].at[1]))
            copies = 0;
        if (b->links[stop][0] != NO_STOP) {
            add_node(b, stop);
            continue;
        }
        if (copies++ < (shortcuts ? ROUNDED_COPIES : 1)) {
            add_node(b, stop);
        } else {
            b->next_stop[last] = stop;
            b->graph->offset += instance_cost(instance, last, stop);
            b->graph->slack += shortcuts;
        }
        last = stop;
    }
    return true;
}

static bool fix_edges(const struct builder *b, struct arena *arena) {
    int(*fixed)[2] = arena_alloc(arena, b->graph->n, sizeof *fixed);
    for (int node = 0; fixed && node < b->graph->n; node++)
        for (int side = 0; side < 2; side++) {
            int partner = b->links[b->first_stop[node]][side];
            fixed[node][side] = partner == NO_STOP ? NO_NODE : b->node_of[partner];
        }
    b->graph->fixed = (const int(*)[2])fixed;
    return fixed;
}

static bool make_nodes(struct builder *b, struct arena *arena, struct arena *scratch) {
    const struct instance *instance = b->instance;
    if (!b->graph->symmetric) {
        chain_stops(b);
        return true;
    }
    if (instance->metric == METRIC_MATRIX)
        for (int stop = 0; stop < instance->n; stop++)
            add_node(b, stop);
    else if (!merge_stops(b, scratch))
        return false;
    if (!instance->closed) {
        b->graph->dummy = b->graph->n;
        add_node(b, instance->n);
    }
    return !b->linked || fix_edges(b, arena);
}

static int *new_nones(struct arena *arena, int count) {
    int *items = ARENA_NEW(arena, int, count);
    for (int i = 0; items && i < count; i++)
        items[i] = NO_STOP;
    return items;
}

bool graph_build(struct graph *graph, const struct instance *instance, double ceiling,
                 const struct budget *budget, struct arena *arena, struct error *error) {
    struct arena scratch = {0};
    struct builder b = {.graph = graph, .instance = instance, .budget = budget};
    b.stops = instance->n + !instance->closed;
    b.links = (int(*)[2])new_nones(&scratch, 2 * b.stops);
    b.first_stop = new_nones(arena, b.stops);
    b.next_stop = new_nones(arena, b.stops);
    b.node_of = new_nones(arena, b.stops);
    *graph = (struct graph){.symmetric = is_symmetric(instance),
                            .metric = instance->metric,
                            .dummy = NO_NODE,
                            .instance = instance,
                            .first_stop = b.first_stop,
                            .next_stop = b.next_stop,
                            .node_of = b.node_of,
                            .ceiling = ceiling};
    bool ok = b.links && b.first_stop && b.next_stop && b.node_of ? link_all(&b, &scratch, error)
                                                                  : error_no_memory(error);
    if (ok && !(make_nodes(&b, arena, &scratch) &&
                (instance->metric == METRIC_MATRIX ? graph_scale_matrix(graph, budget, arena)
                                                   : graph_scale_points(graph, arena))))
        ok = error_no_memory(error);
    arena_free(&scratch);
    return ok;
}

void graph_cycle_of_tour(const struct graph *graph, const int *tour, int *cycle) {
    int n = graph->instance->n;
    for (int i = 0; i < n + !graph->instance->closed; i++) {
        int node = graph->node_of[i < n ? tour[i] : n];
        if (node != NO_NODE)
            *cycle++ = node;
    }
}

void graph_tour_of_cycle(const struct graph *graph, const int *cycle, int *tour) {
    int n = graph->instance->n;
    int before_dummy = 0;
    for (int i = 0, count = 0; !graph->instance->closed && i < graph->n; i++)
        for (int stop = graph->first_stop[cycle[i]]; stop != NO_STOP;
             stop = graph->next_stop[stop]) {
            if (stop == n)
                before_dummy = count;
            count++;
        }

    int place = (n - before_dummy) % n;
    for (int i = 0; i < graph->n; i++)
        for (int stop = graph->first_stop[cycle[i]]; stop != NO_STOP; stop = graph->next_stop[stop])
            if (stop != n) {
                tour[place] = stop;
                place = place + 1 < n ? place + 1 : 0;
            }
    tour_orient(graph->instance, tour);
}

int64_t graph_length(const struct graph *graph, const int *cycle) {
    int64_t length = 0;
    for (int i = 0, before = graph->n - 1; graph->n > 1 && i < graph->n; before = i++)
        length += graph_cost(graph, cycle[before], cycle[i]);
    return length;
}
