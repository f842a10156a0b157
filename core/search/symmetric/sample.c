#include "core/search/symmetric/sample.h"

#include "core/search/symmetric/nearby.h"

enum {
    ONE_IN = 6,
    MIN_SAMPLE = 8,
    ANCHORS = 5,     // the nearest nodes of the sample, next to which a node may go
    LOOK_ALONG = 24, // the cycle from an anchor, each way, unless another anchor comes first
};

// The nodes follow a space-filling curve, so the sample is dense where they are.
static bool is_sampled(const struct graph *graph, int node) {
    return node % ONE_IN == 0 || node == graph->dummy || graph_has_fixed(graph, node);
}

struct twins sample_draw(const struct graph *graph, struct arena *arena) {
    struct twins sample = {.largest = 1,
                           .nodes = ARENA_NEW(arena, int, graph->n),
                           .starts = ARENA_NEW(arena, int, graph->n + 1)};
    for (int node = 0; !arena->failed && node < graph->n; node++) {
        if (is_sampled(graph, node)) {
            sample.nodes[sample.count++] = node;
            sample.starts[sample.count] = sample.count;
        }
    }
    return sample.count >= MIN_SAMPLE && sample.count <= graph->n / 2 ? sample : (struct twins){0};
}

// `links` has each node's next and previous. Lowers `best` to any cheaper place near the anchor,
// given as the node to come after.
static void weigh_places(const struct graph *graph, int (*links)[2], int anchor, int node,
                         struct neighbour *best) {
    for (int side = 0; side < 2; side++) {
        for (int step = 0, a = anchor; step < LOOK_ALONG; step++) {
            const int b = links[a][side];
            const int64_t detour =
                graph_cost(graph, a, node) + graph_cost(graph, node, b) - graph_cost(graph, a, b);
            if (detour < best->cost && !graph_is_fixed(graph, a, b))
                *best = (struct neighbour){detour, side ? b : a};
            if (is_sampled(graph, b))
                break;
            a = b;
        }
    }
}

static void insert(const struct nearby *anchors, int (*links)[2], int node, int unfixed) {
    struct neighbour found[ANCHORS], best = {INT64_MAX, unfixed};
    const int count =
        nearby_find(anchors, (struct query){node, ANY_QUADRANT, ANCHORS, INT64_MAX}, found);
    for (int i = 0; i < count; i++)
        weigh_places(anchors->graph, links, found[i].node, node, &best);
    const int before = best.node, after = links[before][0];
    links[before][0] = links[after][1] = node;
    links[node][0] = after;
    links[node][1] = before;
}

bool sample_expand(const struct twins *sample, const struct graph *graph, const int *groups,
                   int *cycle, struct meter *meter, struct arena *arena) {
    struct nearby anchors;
    int(*links)[2] = arena_alloc(arena, graph->n, sizeof *links);
    if (!nearby_open(&anchors, graph, arena) || !links)
        return false;
    for (int node = 0; node < graph->n; node++)
        anchors.group[node] = is_sampled(graph, node) ? node : NO_GROUP;
    nearby_refresh(&anchors);

    int unfixed = 0; // a node whose edge to the next is not fixed
    for (int i = 0, before = sample->count - 1; i < sample->count; before = i++) {
        const int a = sample->nodes[groups[before]], b = sample->nodes[groups[i]];
        links[a][0] = b;
        links[b][1] = a;
        unfixed = graph_is_fixed(graph, a, b) ? unfixed : a;
    }
    // In passes, so that the cycle grows finer everywhere at once.
    for (int first = 1; first < ONE_IN; first++)
        for (int node = first; node < graph->n && !meter_add(meter, 300); node += ONE_IN)
            if (!is_sampled(graph, node))
                insert(&anchors, links, node, unfixed);
    for (int i = 0, node = 0; i < graph->n; i++, node = links[node][0])
        cycle[i] = node;
    return !meter->spent;
}
