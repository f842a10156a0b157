#include "core/search/asymmetric/walk.h"

// The chance of passing over an open candidate for the next one.
static const double WHIM = 0.2;

// These return the place of a node that comes after `done` in the ring's order.

static int pick_candidate(const struct neighbour *list, const struct ring *ring, int done,
                          struct random *random) {
    int pick = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        if (ring->place[list[i].node] <= done)
            continue;
        pick = ring->place[list[i].node];
        if (random_unit(random) >= WHIM)
            break;
    }
    return pick;
}

static int pick_nearest(const struct graph *graph, const struct candidates *candidates,
                        const int *order, int done) {
    int pick = 0;
    int64_t least = INT64_MAX;
    for (int place = done + 1; place < graph->n; place++) {
        int64_t cost = leg_cost(graph, order[done], order[place]) -
                       (candidates ? candidates->enter[order[place]] : 0);
        pick = cost < least ? place : pick;
        least = cost < least ? cost : least;
    }
    return pick;
}

static void swap_places(struct ring *ring, int a, int b) {
    int node = ring->order[a];
    ring->order[a] = ring->order[b];
    ring->order[b] = node;
    ring->place[ring->order[a]] = a;
    ring->place[node] = b;
}

void walk(const struct graph *graph, const struct candidates *candidates, struct random *random,
          struct meter *meter, struct ring *ring) {
    int n = graph->n;
    for (int node = 0; node < n; node++)
        ring->order[node] = ring->place[node] = node;
    swap_places(ring, 0, random_below(random, n));
    for (int done = 0; done < n - 1 && !meter->spent; done++) {
        int pick =
            candidates ? pick_candidate(candidates->out[ring->order[done]], ring, done, random) : 0;
        meter_add(meter, pick ? CANDIDATES : n - done);
        swap_places(ring, done + 1,
                    pick ? pick : pick_nearest(graph, candidates, ring->order, done));
    }
    ring_set(ring, graph, ring->order);
}
