#include "core/search/asymmetric/candidates.h"

#include "core/search/ring.h"

struct candidates candidates_new(int n, struct arena *arena) {
    return (struct candidates){.out = arena_alloc(arena, n, sizeof(struct neighbour[CANDIDATES])),
                               .in = arena_alloc(arena, n, sizeof(struct neighbour[CANDIDATES])),
                               .leave = ARENA_NEW(arena, int64_t, n),
                               .enter = ARENA_NEW(arena, int64_t, n)};
}

// Where many legs tie, lists in the order of the nodes would all hold the same few. So each leg
// gets a pseudo-random share of the costs' unit.
static int64_t break_tie(const struct graph *graph, int from, int to) {
    uint64_t hash = (uint64_t)(from * graph->n + to + 1) * 0x9e3779b97f4a7c15;
    return (int64_t)((hash ^ hash >> 32) * 0x94d049bb133111eb >> 32) & (graph->grain - 1);
}

void candidates_choose(struct candidates *candidates, const struct graph *graph, rank_row *rank,
                       void *context, int64_t *ranks, struct meter *meter) {
    int n = graph->n;
    for (int node = 0; node < n; node++) {
        shortlist_clear(candidates->out[node], CANDIDATES, INT64_MAX);
        shortlist_clear(candidates->in[node], CANDIDATES, INT64_MAX);
    }
    for (int from = 0; from < n; from++) {
        if (meter_add(meter, 2 * n))
            return;
        rank(context, from, ranks);
        for (int to = 0; to < n; to++) {
            if (to == from)
                continue;
            int64_t key = ranks[to] + break_tie(graph, from, to);
            shortlist_offer(candidates->out[from], CANDIDATES, to, key);
            shortlist_offer(candidates->in[to], CANDIDATES, from, key);
        }
    }
    for (int node = 0; node < n; node++) {
        for (int i = 0; i < CANDIDATES; i++) {
            struct neighbour *out = &candidates->out[node][i], *in = &candidates->in[node][i];
            out->cost = leg_cost(graph, node, out->node);
            in->cost = leg_cost(graph, in->node, node);
        }
    }
}
