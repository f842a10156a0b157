#include "core/search/symmetric/web.h"

#include "core/base/macros.h"
#include "core/search/union_find.h"

#include <string.h>

enum { MAX_WANTED = 16, NO_EDGE = -1, QUERY_WORK = 100 };

void web_open(struct web *web, const struct graph *graph, struct meter *meter,
              struct arena *arena) {
    const int n = graph->n;
    *web = (struct web){.graph = graph,
                        .meter = meter,
                        .arena = arena,
                        .hub = graph->dummy != NO_NODE ? graph->dummy : 0,
                        .last_at = ARENA_NEW(arena, int, n),
                        .horizon = ARENA_NEW(arena, int64_t, n),
                        .in_quadrant = arena_alloc(arena, n, sizeof *web->in_quadrant),
                        .lightest = ARENA_NEW(arena, struct edge, n),
                        .leader = ARENA_NEW(arena, int, n)};
    if (nearby_open(&web->nearby, graph, arena))
        memset(web->last_at, NO_EDGE, n * sizeof *web->last_at);
}

static bool grow(struct web *web) {
    int room = MAX(2 * web->room, 8 * web->graph->n);
    struct edge *edges = ARENA_NEW(web->arena, struct edge, room);
    int *earlier = ARENA_NEW(web->arena, int, room);
    if (!edges || !earlier)
        return false;
    if (web->count > 0) {
        memcpy(edges, web->edges, web->count * sizeof *edges);
        memcpy(earlier, web->earlier, web->count * sizeof *earlier);
    }
    web->edges = edges;
    web->earlier = earlier;
    web->room = room;
    return true;
}

static void add(struct web *web, int one, int other) {
    int a = MIN(one, other), b = MAX(one, other);
    for (int edge = web->last_at[a]; edge != NO_EDGE; edge = web->earlier[edge])
        if (web->edges[edge].b == b)
            return;
    if (web->count == web->room && !grow(web))
        return;
    web->edges[web->count] = (struct edge){a, b, graph_cost(web->graph, a, b)};
    web->earlier[web->count] = web->last_at[a];
    web->last_at[a] = web->count++;
}

void web_add_cycle(struct web *web, const int *cycle) {
    for (int i = 0, before = web->graph->n - 1; i < web->graph->n && !meter_add(web->meter, 5);
         before = i++)
        add(web, cycle[before], cycle[i]);
}

int web_find(struct web *web, struct query query, struct neighbour *found) {
    meter_add(web->meter, web->graph->sites ? QUERY_WORK : web->graph->n);
    return nearby_find(&web->nearby, query, found);
}

// Returns how many there are.
static int add_found(struct web *web, struct query query, struct neighbour *found) {
    const int count = web_find(web, query, found);
    for (int i = 0; i < count; i++)
        add(web, query.from, found[i].node);
    return count;
}

void web_add_neighbours(struct web *web, int wanted) {
    const struct graph *graph = web->graph;
    for (int node = 0; node < graph->n; node++)
        web->nearby.group[node] = node;
    nearby_refresh(&web->nearby);
    memset(web->in_quadrant, 0, graph->n * sizeof *web->in_quadrant);
    for (int node = 0; node < web->nearby.count && !web->meter->spent; node++) {
        struct neighbour found[MAX_WANTED];
        const int count = add_found(
            web, (struct query){node, ANY_QUADRANT, MIN(wanted, MAX_WANTED), INT64_MAX}, found);
        web->horizon[node] = count > 0 ? found[count - 1].cost : 0;
        for (int i = 0; graph->sites && i < count; i++)
            web->in_quadrant[node][nearby_quadrant(&web->nearby, node, found[i].node)]++;
        if (graph->dummy != NO_NODE)
            add(web, node, graph->dummy);
    }
}

void web_add_quadrants(struct web *web, int wanted) {
    struct neighbour found[MAX_WANTED];
    for (int node = 0; node < web->nearby.count && !web->meter->spent; node++)
        for (int quadrant = 0; quadrant < 4; quadrant++)
            if (web->in_quadrant[node][quadrant] < wanted)
                add_found(web, (struct query){node, quadrant, wanted, INT64_MAX}, found);
}

static int64_t priced(const struct web *web, int a, int b) {
    return graph_cost(web->graph, a, b) + web->nearby.price[a] + web->nearby.price[b];
}

// Takes an edge into the tree if it joins two of its parts.
static bool join(struct web *web, int a, int b, int64_t *total) {
    int one = find_leader(web->leader, a), other = find_leader(web->leader, b);
    if (one == other)
        return false;
    web->leader[one] = other;
    *total += priced(web, a, b);
    add(web, a, b);
    return true;
}

static void find_lightest_on_web(struct web *web) {
    const int *group = web->nearby.group;
    const int64_t *price = web->nearby.price;
    for (const struct edge *e = web->edges; e < web->edges + web->count; e++) {
        const int one = group[e->a], other = group[e->b];
        if (one == other || one == NO_GROUP || other == NO_GROUP)
            continue;
        const struct edge edge = {e->a, e->b, e->cost + price[e->a] + price[e->b]};
        if (edge.cost < web->lightest[one].cost)
            web->lightest[one] = edge;
        if (edge.cost < web->lightest[other].cost)
            web->lightest[other] = edge;
    }
    meter_add(web->meter, web->count);
}

// Parts only grow, so whatever a query rules out stays beyond the node's horizon.
static void look_beyond_horizon(struct web *web, int node) {
    struct edge *lightest = &web->lightest[web->nearby.group[node]];
    const int64_t price = web->nearby.price[node], below = lightest->cost - price;
    struct neighbour found;
    if (web->horizon[node] >= below)
        return;
    if (web_find(web, (struct query){node, ANY_QUADRANT, 1, below}, &found))
        *lightest = (struct edge){node, found.node, found.cost + price};
    web->horizon[node] = lightest->cost - price;
}

// One round of Borůvka's algorithm: each part takes its lightest edge. Returns how many were taken.
static int join_parts(struct web *web, int64_t *total) {
    const int n = web->graph->n;
    struct nearby *nearby = &web->nearby;
    for (int node = 0; node < n; node++) {
        nearby->group[node] = node == web->hub ? NO_GROUP : find_leader(web->leader, node);
        web->lightest[node] = (struct edge){NO_NODE, NO_NODE, GRAPH_MAX_LENGTH * 8};
    }
    nearby_refresh(nearby);
    find_lightest_on_web(web);
    for (int node = 0; node < n && !web->meter->spent; node++)
        if (node != web->hub)
            look_beyond_horizon(web, node);
    int taken = 0;
    for (const struct edge *edge = web->lightest; edge < web->lightest + n; edge++)
        taken += edge->a != NO_NODE && join(web, edge->a, edge->b, total);
    return taken;
}

static int64_t span_hub(struct web *web) {
    struct neighbour two[2];
    shortlist_clear(two, 2, INT64_MAX);
    for (int node = 0; node < web->graph->n; node++) {
        if (node == web->hub)
            continue;
        bool fixed = graph_is_fixed(web->graph, web->hub, node);
        shortlist_offer(two, 2, node, fixed ? INT64_MIN : priced(web, web->hub, node));
    }
    int64_t total = 0;
    for (int i = 0; i < 2; i++) {
        add(web, web->hub, two[i].node);
        total += priced(web, web->hub, two[i].node);
    }
    return total;
}

int64_t web_span(struct web *web) {
    const struct graph *graph = web->graph;
    int64_t total = span_hub(web);
    for (int node = 0; node < graph->n; node++) {
        web->leader[node] = node;
        total -= 2 * web->nearby.price[node];
    }
    int missing = graph->n - 2;
    for (int node = 0; graph->fixed && node < graph->n; node++) {
        for (int side = 0; side < 2; side++) {
            int partner = graph->fixed[node][side];
            if (partner != NO_NODE && partner != web->hub && node != web->hub)
                missing -= join(web, node, partner, &total);
        }
    }
    while (missing > 0 && !web->meter->spent)
        missing -= join_parts(web, &total);
    return web->meter->spent ? 0 : total;
}
