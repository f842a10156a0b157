#include "core/search/asymmetric/patch.h"

#include "core/base/macros.h"

#include <string.h>

struct subtour {
    int node, size; // any of its nodes
    int merged_into;
};

// The base falls into segments, each of which ends at a cut: a node with a new successor.
struct patch_scratch {
    int64_t length;
    bool *is_changed; // [node]
    bool *inside;     // [node]: in the subtour that is being joined
    int *members;     // of that subtour
    uint64_t *is_cut; // a bit for each place
    int cut_count;
    int *cuts;       // [segment]: the place of its end, ascending
    int *segment_at; // [place], for cuts only
    int *subtour_of; // [segment]
    struct subtour *subtours;
    int *open; // the subtours that have not been merged into others
    int open_count;
};

struct patcher patcher_new(const struct graph *graph, const struct candidates *candidates,
                           struct meter *meter, struct arena *arena) {
    int n = graph->n;
    struct patch_scratch *scratch = ARENA_NEW(arena, struct patch_scratch, 1);
    if (scratch)
        *scratch = (struct patch_scratch){.is_changed = ARENA_NEW(arena, bool, n),
                                          .inside = ARENA_NEW(arena, bool, n),
                                          .members = ARENA_NEW(arena, int, n),
                                          .is_cut = ARENA_NEW(arena, uint64_t, n / 64 + 1),
                                          .cuts = ARENA_NEW(arena, int, n),
                                          .segment_at = ARENA_NEW(arena, int, n),
                                          .subtour_of = ARENA_NEW(arena, int, n),
                                          .subtours = ARENA_NEW(arena, struct subtour, n),
                                          .open = ARENA_NEW(arena, int, n)};
    return (struct patcher){.graph = graph,
                            .candidates = candidates,
                            .meter = meter,
                            .next = ARENA_NEW(arena, int, n),
                            .prev = ARENA_NEW(arena, int, n),
                            .changed = ARENA_NEW(arena, int, n),
                            .scratch = scratch};
}

void patcher_begin(struct patcher *patcher, const struct ring *base) {
    size_t n = patcher->graph->n;
    patcher->base = base;
    patcher->changed_count = 0;
    memcpy(patcher->next, base->next, n * sizeof *base->next);
    memcpy(patcher->prev, base->prev, n * sizeof *base->prev);
    memset(patcher->scratch->is_changed, 0, n);
}

static void restore(struct patcher *patcher) {
    while (patcher->changed_count) {
        int node = patcher->changed[--patcher->changed_count], next = patcher->base->next[node];
        patcher->next[node] = next;
        patcher->prev[next] = node;
        patcher->scratch->is_changed[node] = false;
    }
    patcher->scratch->length = patcher->base->length;
}

static void link_nodes(struct patcher *patcher, int from, int to) {
    struct patch_scratch *scratch = patcher->scratch;
    if (!scratch->is_changed[from])
        patcher->changed[patcher->changed_count++] = from;
    scratch->is_changed[from] = true;
    scratch->length +=
        leg_cost(patcher->graph, from, to) - leg_cost(patcher->graph, from, patcher->next[from]);
    patcher->next[from] = to;
    patcher->prev[to] = from;
}

static void sort_cuts(struct patch_scratch *scratch, int n) {
    scratch->cut_count = 0;
    for (int word = 0; word <= n / 64; word++) {
        for (uint64_t *bits = &scratch->is_cut[word]; *bits; *bits &= *bits - 1) {
            int place = 64 * word + __builtin_ctzll(*bits);
            scratch->segment_at[place] = scratch->cut_count;
            scratch->subtour_of[scratch->cut_count] = -1;
            scratch->cuts[scratch->cut_count++] = place;
        }
    }
}

static void find_subtours(struct patcher *patcher) {
    struct patch_scratch *scratch = patcher->scratch;
    const struct ring *base = patcher->base;
    const int *cuts = scratch->cuts;
    int count = scratch->cut_count;
    scratch->open_count = 0;
    for (int first = 0; first < count; first++) {
        int id = scratch->open_count, size = 0;
        for (int segment = first; scratch->subtour_of[segment] < 0;) {
            scratch->subtour_of[segment] = id;
            size +=
                cuts[segment] - (segment ? cuts[segment - 1] : cuts[count - 1] - patcher->graph->n);
            int head = patcher->next[base->order[cuts[segment]]];
            segment = scratch->segment_at[base->place[base->prev[head]]] + 1;
            segment = segment < count ? segment : 0;
        }
        if (size) {
            scratch->subtours[id] = (struct subtour){base->order[cuts[first]], size, id};
            scratch->open[scratch->open_count++] = id;
        }
    }
}

static int subtour_at(const struct patch_scratch *scratch, int place) {
    int low = 0;
    for (int high = scratch->cut_count; low < high;) {
        int middle = (low + high) / 2;
        if (scratch->cuts[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    int id = scratch->subtour_of[low < scratch->cut_count ? low : 0];
    while (scratch->subtours[id].merged_into != id)
        id = scratch->subtours[id].merged_into;
    return id;
}

// Two nodes of different subtours that are to swap their successors.
struct exchange {
    int64_t cost;
    int inner, outer;
};

static inline void consider(const struct patcher *patcher, int inner, int outer,
                            struct exchange *best) {
    const struct graph *graph = patcher->graph;
    int inner_next = patcher->next[inner], outer_next = patcher->next[outer];
    int64_t cost = leg_cost(graph, inner, outer_next) - leg_cost(graph, inner, inner_next) +
                   leg_cost(graph, outer, inner_next) - leg_cost(graph, outer, outer_next);
    if (cost < best->cost)
        *best = (struct exchange){cost, inner, outer};
}

// Most candidates of a large subtour lie inside it, so this tests them without a branch.
static inline unsigned outside(const struct neighbour *list, const bool *inside) {
    unsigned mask = 0;
#pragma GCC unroll 16
    for (int i = 0; i < CANDIDATES; i++)
        mask |= (unsigned)!inside[list[i].node] << i;
    return mask;
}

static struct exchange best_exchange(const struct patcher *patcher, struct subtour subtour) {
    bool *inside = patcher->scratch->inside;
    int *members = patcher->scratch->members;
    for (int i = 0, node = subtour.node; i < subtour.size; i++, node = patcher->next[node]) {
        members[i] = node;
        inside[node] = true;
    }
    struct exchange best = {.cost = INT64_MAX};
    for (int i = 0; i < subtour.size; i++) {
        int node = members[i];
        const struct neighbour *out = patcher->candidates->out[node],
                               *in = patcher->candidates->in[node];
        for (unsigned mask = outside(out, inside); mask; mask &= mask - 1)
            consider(patcher, node, patcher->prev[out[__builtin_ctz(mask)].node], &best);
        for (unsigned mask = outside(in, inside); mask; mask &= mask - 1)
            consider(patcher, patcher->prev[node], in[__builtin_ctz(mask)].node, &best);
    }
    if (best.cost == INT64_MAX) {
        for (int outer = 0; outer < patcher->graph->n; outer++)
            if (!inside[outer])
                consider(patcher, subtour.node, outer, &best);
        meter_add(patcher->meter, patcher->graph->n);
    }
    for (int i = 0; i < subtour.size; i++)
        inside[members[i]] = false;
    meter_add(patcher->meter, CANDIDATES * subtour.size);
    return best;
}

static void join_smallest(struct patcher *patcher) {
    struct patch_scratch *scratch = patcher->scratch;
    struct subtour *subtours = scratch->subtours;
    int *smallest = scratch->open;
    for (int i = 1; i < scratch->open_count; i++)
        if (subtours[scratch->open[i]].size < subtours[*smallest].size)
            smallest = &scratch->open[i];
    struct subtour *subtour = &subtours[*smallest];
    *smallest = scratch->open[--scratch->open_count];

    struct exchange exchange = best_exchange(patcher, *subtour);
    subtour->merged_into = subtour_at(scratch, patcher->base->place[exchange.outer]);
    subtours[subtour->merged_into].size += subtour->size;
    int inner_next = patcher->next[exchange.inner];
    link_nodes(patcher, exchange.inner, patcher->next[exchange.outer]);
    link_nodes(patcher, exchange.outer, inner_next);
}

int64_t patcher_patch(struct patcher *patcher, const int *nodes, int count, const int *next) {
    struct patch_scratch *scratch = patcher->scratch;
    restore(patcher);
    for (int i = 0; i < count; i++) {
        int place = patcher->base->place[nodes[i]];
        scratch->is_cut[place / 64] |= (uint64_t)1 << place % 64;
        link_nodes(patcher, nodes[i], next[nodes[i]]);
    }
    sort_cuts(scratch, patcher->graph->n);
    find_subtours(patcher);
    while (scratch->open_count > 1)
        join_smallest(patcher);
    meter_add(patcher->meter, 8 * count);
    return scratch->length;
}
