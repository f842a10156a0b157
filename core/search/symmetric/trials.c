#include "core/search/symmetric/trials.h"

#include "core/search/symmetric/greedy.h"
#include "core/search/symmetric/walk.h"

#include <string.h>

enum { BREADTH = 5, DEPTH = 30, FOUNDER_DEPTH = 20, SHALLOW_DEPTH = 2 };

struct workshop workshop_new(int room, struct meter *meter, struct arena *arena) {
    return (struct workshop){.meter = meter,
                             .kopt = kopt_new(room, arena),
                             .assembly = assembly_new(room, meter, arena),
                             .spare = ring_new(room, arena),
                             .visited = ARENA_NEW(arena, bool, room)};
}

// From ring->order.
static void improve(struct workshop *shop, const struct ranking *ranking,
                    struct kopt_options options, struct ring *ring) {
    kopt_improve(shop->kopt, ranking, options, ring->order, shop->meter);
    ring_set(ring, ranking->graph, ring->order);
}

// The shallow search takes most of the gain in little time, which matters under a time limit.
void workshop_begin(struct workshop *shop, struct web *web, const struct ranking *ranking,
                    struct ring *best) {
    greedy_cycle(web, ranking, shop->spare.order);
    if (web->arena->failed)
        return;
    improve(shop, ranking, (struct kopt_options){BREADTH, SHALLOW_DEPTH, NULL}, &shop->spare);
    if (!shop->meter->spent)
        improve(shop, ranking, (struct kopt_options){BREADTH, DEPTH, NULL}, &shop->spare);
    if (shop->spare.length < best->length)
        ring_set(best, ranking->graph, shop->spare.order);
}

// Some founders try every ranked edge: among grids and clusters the right one can be far down.
void workshop_found(struct workshop *shop, const struct ranking *ranking,
                    const struct ring *fallback, struct random *random, struct ring *made) {
    const int breadth = random_below(random, 3) ? BREADTH : RANKED;
    walk_ranking((struct walk){ranking, .fallback = fallback, shop->visited, random}, made->order);
    improve(shop, ranking, (struct kopt_options){breadth, FOUNDER_DEPTH, NULL}, made);
}

static void improve_and_merge(struct workshop *shop, const struct ranking *ranking,
                              struct random *random, struct ring *best) {
    improve(shop, ranking, (struct kopt_options){BREADTH, DEPTH, best}, &shop->spare);
    shop->assembly.ranking = ranking;
    assembly_merge(&shop->assembly, best, &shop->spare, random);
}

void workshop_merge(struct workshop *shop, const struct ranking *ranking, const int *cycle,
                    struct random *random, struct ring *best) {
    memcpy(shop->spare.order, cycle, ranking->graph->n * sizeof *cycle);
    improve_and_merge(shop, ranking, random, best);
}

void run_trials(struct workshop *shop, const struct ranking *ranking, int trials, int64_t bound,
                struct random *random, struct ring *best) {
    for (;
         trials > 0 && !shop->meter->spent && !graph_is_proven(ranking->graph, best->length, bound);
         trials--) {
        walk_ranking((struct walk){ranking, best, best, shop->visited, random}, shop->spare.order);
        improve_and_merge(shop, ranking, random, best);
    }
}
