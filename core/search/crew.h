// The threads that a search may use, each with a meter of its own.
#pragma once

#include "core/base/arena.h"
#include "core/base/pool.h"
#include "core/search/meter.h"

struct crew {
    struct pool *pool; // optional
    int size;
    struct hand {
        struct meter meter;
        char padding[64]; // so that no two share a cache line
    } * hands;            // [slot of the pool]; outside pool_for(), the caller is slot 0
};

// The caller checks the arena for failure.
static inline struct crew crew_new(struct pool *pool, const struct budget *budget,
                                   struct arena *arena) {
    struct crew crew = {pool, pool_cores(pool), ARENA_NEW(arena, struct hand, pool_cores(pool))};
    for (int slot = 0; crew.hands && slot < crew.size; slot++)
        crew.hands[slot].meter.budget = budget;
    return crew;
}

// Whether any of them has seen the budget spent.
static inline bool crew_is_spent(const struct crew *crew) {
    for (int slot = 0; slot < crew->size; slot++)
        if (crew->hands[slot].meter.spent)
            return true;
    return false;
}

// The same for any number of threads.
static inline int64_t crew_work(const struct crew *crew) {
    int64_t work = 0;
    for (int slot = 0; slot < crew->size; slot++)
        work += crew->hands[slot].meter.work;
    return work;
}
