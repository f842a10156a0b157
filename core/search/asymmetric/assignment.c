#include "core/search/asymmetric/assignment.h"

#include "core/base/macros.h"
#include "core/search/heap.h"
#include "core/search/ring.h"
#include "core/search/shortlist.h"

#include <string.h>

enum {
    LISTED = 12,
    MAX_WORK = 200, // for each cell of the matrix, where most matrices take under 10
};

static const int64_t UNREACHED = INT64_MAX, LOCKED = INT64_MIN;

struct assigner {
    const struct graph *graph;
    struct meter *meter;
    bool *banned; // [from, to]

    // [n]: the cheapest legs from each node, and one more whose cost, less the price at that time,
    // no other leg beats. Prices only fall, so that stays true.
    struct neighbour (*listed)[LISTED + 1];
    bool relist; // not while branching, since backtracking raises prices again

    // The search for a path. Item `to` of the heap is a node to enter, and item n + `from` stands
    // for all the unlisted legs from a node.
    struct heap heap;
    int64_t *distance; // [n]
    int64_t *offset;   // [from]: with a leg's cost, less the price, it makes the distance
    int *via;          // [to]
    int *reached;
    int reached_count;
    int goal;      // the nearest node without a predecessor so far
    int64_t limit; // its distance
};

struct assignment assignment_new(int n, struct arena *arena) {
    return (struct assignment){.next = ARENA_NEW(arena, int, n),
                               .prev = ARENA_NEW(arena, int, n),
                               .price = ARENA_NEW(arena, int64_t, n)};
}

void assignment_copy(struct assignment *to, const struct assignment *from, int n) {
    to->bound = from->bound;
    memcpy(to->next, from->next, n * sizeof *to->next);
    memcpy(to->prev, from->prev, n * sizeof *to->prev);
    memcpy(to->price, from->price, n * sizeof *to->price);
}

struct assigner *assigner_new(const struct graph *graph, struct meter *meter, struct arena *arena) {
    int n = graph->n;
    struct assigner *assigner = ARENA_NEW(arena, struct assigner, 1);
    if (!assigner)
        return NULL;
    *assigner = (struct assigner){.graph = graph,
                                  .meter = meter,
                                  .banned = ARENA_NEW(arena, bool, (size_t)n *n),
                                  .listed = arena_alloc(arena, n, sizeof *assigner->listed),
                                  .heap = heap_new(2 * n, arena),
                                  .distance = ARENA_NEW(arena, int64_t, n),
                                  .offset = ARENA_NEW(arena, int64_t, n),
                                  .via = ARENA_NEW(arena, int, n),
                                  .reached = ARENA_NEW(arena, int, n)};
    for (int node = 0; assigner->distance && node < n; node++)
        assigner->distance[node] = UNREACHED;
    return assigner;
}

void assigner_ban(struct assigner *assigner, int from, int to, bool banned) {
    assigner->banned[(size_t)from * assigner->graph->n + to] = banned;
}

void assigner_lock(struct assigner *assigner, int node, bool locked) {
    assigner->distance[node] = locked ? LOCKED : UNREACHED;
}

bool assigner_is_locked(const struct assigner *assigner, int node) {
    return assigner->distance[node] == LOCKED;
}

static void list_legs(struct assigner *assigner, const int64_t *price, int from) {
    int n = assigner->graph->n;
    const int64_t *row = assigner->graph->matrix + (size_t)from * n;
    struct neighbour *list = assigner->listed[from];
    shortlist_clear(list, LISTED + 1, INT64_MAX);
    for (int to = from + 1; to < n; to++)
        shortlist_offer(list, LISTED + 1, to, row[to] - price[to]);
    for (int to = 0; to < from; to++)
        shortlist_offer(list, LISTED + 1, to, row[to] - price[to]);
    for (int i = 0; i < LISTED; i++)
        list[i].cost = row[list[i].node];
    meter_add(assigner->meter, n);
}

static inline void relax(struct assigner *assigner, const struct assignment *assignment, int from,
                         int to, int64_t cost) {
    int64_t distance = assigner->offset[from] + cost - assignment->price[to];
    if (distance >= MIN(assigner->limit, assigner->distance[to]) || to == from ||
        (!assigner->relist && assigner->banned[(size_t)from * assigner->graph->n + to]))
        return;
    if (assigner->distance[to] == UNREACHED)
        assigner->reached[assigner->reached_count++] = to;
    assigner->distance[to] = distance;
    assigner->via[to] = from;
    if (assignment->prev[to] == NO_NODE) {
        assigner->goal = to;
        assigner->limit = distance;
    } else {
        heap_lower(&assigner->heap, to, distance);
    }
}

static void try_listed(struct assigner *assigner, const struct assignment *assignment, int from,
                       int64_t offset) {
    const struct neighbour *list = assigner->listed[from];
    assigner->offset[from] = offset;
    for (int i = 0; i < LISTED; i++)
        relax(assigner, assignment, from, list[i].node, list[i].cost);
    if (offset + list[LISTED].cost < assigner->limit)
        heap_lower(&assigner->heap, assigner->graph->n + from, offset + list[LISTED].cost);
    meter_add(assigner->meter, 2 * LISTED);
}

static void try_unlisted(struct assigner *assigner, const struct assignment *assignment, int from) {
    for (int to = 0; to < assigner->graph->n; to++)
        relax(assigner, assignment, from, to, leg_cost(assigner->graph, from, to));
    meter_add(assigner->meter, assigner->graph->n);
    if (assigner->relist)
        list_legs(assigner, assignment->price, from);
}

static void take_path(const struct assigner *assigner, struct assignment *assignment) {
    for (int i = 0; i < assigner->reached_count; i++) {
        int node = assigner->reached[i];
        assignment->price[node] += MIN(0, assigner->distance[node] - assigner->limit);
    }
    for (int to = assigner->goal; to != NO_NODE;) {
        int from = assigner->via[to], freed = assignment->next[from];
        assignment->next[from] = to;
        assignment->prev[to] = from;
        to = freed;
    }
    assignment->bound += assigner->limit;
}

// Dijkstra's search, from a node without a successor to one without a predecessor.
static bool augment(struct assigner *assigner, struct assignment *assignment, int source,
                    int64_t offset, int64_t limit) {
    const struct graph *graph = assigner->graph;
    struct heap *heap = &assigner->heap;
    assigner->goal = NO_NODE;
    assigner->limit = limit;
    try_listed(assigner, assignment, source, offset);
    while (heap->count && heap_least(heap) < assigner->limit && !assigner->meter->spent) {
        int item = heap_pop(heap);
        if (item >= graph->n) {
            try_unlisted(assigner, assignment, item - graph->n);
        } else {
            int from = assignment->prev[item];
            int64_t paid = leg_cost(graph, from, item) - assignment->price[item];
            try_listed(assigner, assignment, from, assigner->distance[item] - paid);
        }
    }
    bool found = assigner->goal != NO_NODE && !assigner->meter->spent;
    if (found)
        take_path(assigner, assignment);
    heap_clear(heap);
    while (assigner->reached_count)
        assigner->distance[assigner->reached[--assigner->reached_count]] = UNREACHED;
    return found;
}

// Each price is what it costs to enter the node, beyond what it costs to leave the one before.
static bool first_prices(struct assigner *assigner, struct assignment *assignment) {
    int n = assigner->graph->n;
    int64_t *price = assignment->price, bound = 0;
    for (int node = 0; node < n; node++) {
        assignment->next[node] = assignment->prev[node] = NO_NODE;
        price[node] = GRAPH_MAX_LENGTH;
    }
    for (int from = 0; from < n; from++) {
        if (meter_add(assigner->meter, n))
            return false;
        const int64_t *row = assigner->graph->matrix + (size_t)from * n;
        int64_t least = INT64_MAX;
        for (int to = 0; to < n; to++)
            least = to != from && row[to] < least ? row[to] : least;
        for (int to = 0; to < n; to++)
            price[to] = to != from && row[to] - least < price[to] ? row[to] - least : price[to];
    }
    for (int node = 0; node < n; node++)
        bound += price[node];
    assignment->bound = bound;
    return true;
}

bool assigner_solve(struct assigner *assigner, struct assignment *assignment) {
    int n = assigner->graph->n;
    struct meter *meter = assigner->meter;
    int64_t end = meter->work + (int64_t)MAX_WORK * n * n;
    assignment->bound = 0;
    bool ok = first_prices(assigner, assignment);
    assigner->relist = true;
    for (int from = 0; ok && from < n; from++) {
        list_legs(assigner, assignment->price, from);
        ok = meter->work < end && augment(assigner, assignment, from, 0, INT64_MAX);
    }
    assigner->relist = false;
    for (int from = 0; ok && from < n && !meter->spent; from++)
        list_legs(assigner, assignment->price, from);
    return ok;
}

bool assigner_reassign(struct assigner *assigner, struct assignment *assignment, int from,
                       int64_t limit) {
    int to = assignment->next[from];
    assignment->next[from] = assignment->prev[to] = NO_NODE;
    int64_t paid = leg_cost(assigner->graph, from, to) - assignment->price[to];
    return augment(assigner, assignment, from, -paid, limit - assignment->bound);
}
