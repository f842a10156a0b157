#include "core/search/symmetric/huddles.h"

#include "core/base/macros.h"
#include "core/search/union_find.h"

// Nodes huddle if they are within `reach` of the mean edge. That is worth a search of its own if it
// leaves no more than `share` of the nodes.
static const struct { double reach, share; } RULES[] = {{0.4, 0.5}, {0.1, 0.85}};

enum { MIN_HUDDLES = 4 };

static bool stands_alone(const struct graph *graph, int node) {
    return node == graph->dummy || graph_has_fixed(graph, node);
}

static struct twins group_within(const struct web *web, int64_t reach, struct arena *arena) {
    const struct graph *graph = web->graph;
    const int n = graph->n;
    struct twins twins = {.nodes = ARENA_NEW(arena, int, n),
                          .starts = ARENA_NEW(arena, int, n + 1)};
    int *leader = ARENA_NEW(arena, int, n), *next_place = ARENA_NEW(arena, int, n);
    if (arena->failed)
        return twins;
    for (int node = 0; node < n; node++)
        leader[node] = node;
    for (const struct edge *edge = web->edges; edge < web->edges + web->count; edge++) {
        if (edge->cost < reach && !stands_alone(graph, edge->a) && !stands_alone(graph, edge->b)) {
            int a = find_leader(leader, edge->a), b = find_leader(leader, edge->b);
            leader[MAX(a, b)] = MIN(a, b);
        }
    }
    for (int node = 0; node < n; node++)
        next_place[find_leader(leader, node)]++; // its size, for now
    for (int node = 0; node < n; node++) {
        if (leader[node] == node) {
            const int size = next_place[node];
            next_place[node] = twins.starts[twins.count++];
            twins.starts[twins.count] = next_place[node] + size;
            twins.largest = MAX(twins.largest, size);
        }
        twins.nodes[next_place[find_leader(leader, node)]++] = node;
    }
    return twins;
}

struct twins find_huddles(const struct web *web, int64_t mean_edge, struct arena *arena) {
    for (int i = 0; i < COUNT(RULES) && !meter_add(web->meter, web->count); i++) {
        const struct twins twins = group_within(web, (int64_t)(RULES[i].reach * mean_edge), arena);
        if (twins.count >= MIN_HUDDLES && twins.count <= RULES[i].share * web->graph->n)
            return twins;
    }
    return (struct twins){0};
}
