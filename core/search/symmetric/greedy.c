#include "core/search/symmetric/greedy.h"

#include "core/search/first_cycle.h"
#include "core/search/heap.h"

// The edges so far make runs of nodes. Only the ends of runs can be found by `nearby`.
struct matching {
    const struct ranking *ranking;
    struct web *web;
    int (*links)[2];  // [node], NO_NODE last
    int *far_end;     // [end] of its run
    int *partner;     // [end]: its best, when that was last looked for
    struct heap ends; // by the cost of the edge to that partner
    int runs;
};

static bool is_end(const struct matching *m, int node) {
    return m->web->nearby.group[node] != NO_GROUP;
}

static bool can_join(const struct matching *m, int end, int other) {
    return is_end(m, other) && other != m->far_end[end];
}

static void attach(struct matching *m, int node, int to) {
    const bool second = m->links[node][0] != NO_NODE;
    m->links[node][second] = to;
    if (second)
        m->web->nearby.group[node] = NO_GROUP;
}

static void join(struct matching *m, int a, int b) {
    const int far_a = m->far_end[a], far_b = m->far_end[b];
    m->far_end[far_a] = far_b;
    m->far_end[far_b] = far_a;
    attach(m, a, b);
    attach(m, b, a);
    m->runs--;
}

// Edges of the 1-tree go before all others.
static int64_t key_of(const struct choice *choice) {
    return choice->cost - (choice->in_tree ? 2 * GRAPH_MAX_LENGTH : 0);
}

static void find_partner(struct matching *m, int end) {
    struct neighbour best = {INT64_MAX, NO_NODE};
    const struct choice *choices = m->ranking->choices[end];
    for (int i = 0; i < RANKED && choices[i].node != NO_NODE && best.node == NO_NODE; i++)
        if (can_join(m, end, choices[i].node))
            best = (struct neighbour){key_of(&choices[i]), choices[i].node};
    if (best.node == NO_NODE) {
        struct neighbour two[2]; // one may be its own far end
        const int count = web_find(m->web, (struct query){end, ANY_QUADRANT, 2, INT64_MAX}, two);
        const int first = count > 0 && two[0].node == m->far_end[end];
        if (first == count)
            return;
        best = (struct neighbour){two[first].cost + m->ranking->price[end], two[first].node};
    }
    m->partner[end] = best.node;
    heap_lower(&m->ends, end, best.cost);
}

// The dummy is left out, so that it ends up in the last and longest gap.
static void begin(struct matching *m) {
    const struct graph *graph = m->ranking->graph;
    for (int node = 0; node < graph->n; node++) {
        m->links[node][0] = m->links[node][1] = NO_NODE;
        m->far_end[node] = node;
        m->web->nearby.group[node] = node == graph->dummy ? NO_GROUP : node;
    }
    for (int node = 0; graph->fixed && node < graph->n; node++)
        for (int side = 0; side < 2; side++)
            if (graph->fixed[node][side] > node)
                join(m, node, graph->fixed[node][side]);
    nearby_refresh(&m->web->nearby);
    for (int node = 0; node < graph->n && !meter_add(m->web->meter, 10); node++)
        if (is_end(m, node))
            find_partner(m, node);
}

static void match(struct matching *m) {
    for (int refreshed_at = m->runs; m->ends.count > 0 && !meter_add(m->web->meter, 30);) {
        const int end = heap_pop(&m->ends);
        if (is_end(m, end) && can_join(m, end, m->partner[end]))
            join(m, end, m->partner[end]);
        if (m->runs < refreshed_at / 4) { // so that queries skip the boxes that have emptied
            nearby_refresh(&m->web->nearby);
            refreshed_at = m->runs;
        }
        if (is_end(m, end))
            find_partner(m, end);
    }
}

void greedy_cycle(struct web *web, const struct ranking *ranking, int *cycle) {
    const int n = web->graph->n;
    struct arena arena = {0};
    struct matching m = {ranking,
                         web,
                         .links = arena_alloc(&arena, n, sizeof *m.links),
                         .far_end = ARENA_NEW(&arena, int, n),
                         .partner = ARENA_NEW(&arena, int, n),
                         .ends = heap_new(n, &arena),
                         .runs = n};
    if (!arena.failed) {
        begin(&m);
        match(&m);
        cycle_of_runs((const int(*)[2])m.links, n, cycle);
    }
    web->arena->failed |= arena.failed;
    arena_free(&arena);
}
