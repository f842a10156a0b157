#include "core/search/symmetric/population.h"

#include "core/base/macros.h"

enum {
    CHILDREN = 20,     // of each pair
    PATIENCE = 10,     // generations with no shorter cycle, and more for large problems
    MAX_SPLICES = 256, // a child that changes more nodes is passed over
};

// A node of a child, with its two neighbours.
struct splice {
    int node, to[2];
};

struct member {
    struct ring ring;

    // Its best child in this generation
    int64_t gain;
    int splice_count;
    struct splice splices[MAX_SPLICES];
};

struct population {
    const struct crew *crew;
    const struct ranking *ranking;
    const struct ring *fallback;
    int size;
    struct member *members;
    int *mates;          // the members in random order, each to breed with the next
    int (*uses)[RANKED]; // [node]: how many members have each ranked edge
    double *entropy;     // [size + 1]: an edge's share, by its uses
    uint64_t seed;
};

struct crew crew_new(struct pool *pool, int room, const struct budget *budget,
                     struct arena *arena) {
    struct crew crew = {pool, ARENA_NEW(arena, struct workshop, pool_cores(pool))};
    for (int slot = 0; !arena->failed && slot < pool_cores(pool); slot++)
        workshop_open(&crew.shops[slot], room, budget, arena);
    return crew;
}

bool crew_is_spent(const struct crew *crew) {
    for (int slot = 0; slot < pool_cores(crew->pool); slot++)
        if (crew->shops[slot].meter.spent)
            return true;
    return false;
}

static void found(void *context, int index, int slot) {
    const struct population *p = context;
    struct random random = random_stream(p->seed, index);
    if (!p->crew->shops[slot].meter.spent)
        workshop_found(&p->crew->shops[slot], p->ranking, p->fallback, &random,
                       &p->members[index].ring);
}

// NULL for an edge that is not ranked.
static int *uses_of(const struct population *p, int node, int to) {
    const int rank = rank_of(p->ranking, node, to);
    return rank < RANKED ? &p->uses[node][rank] : NULL;
}

// Returns how the entropy changes if a node's neighbours do, and counts the change if `commit`.
static double exchange_uses(const struct population *p, int node, const int old[2],
                            const int new[2], bool commit) {
    double change = 0;
    for (int i = 0; i < 4; i++) {
        const int step = i < 2 ? -1 : 1, to = i < 2 ? old[i] : new[i - 2],
                  *other = i < 2 ? new : old;
        int *uses = to == other[0] || to == other[1] || to == NO_NODE ? NULL : uses_of(p, node, to);
        if (uses) {
            change += p->entropy[*uses + step] - p->entropy[*uses];
            *uses += commit ? step : 0;
        }
    }
    return change;
}

// The gain for each unit of entropy that is lost.
static double merit(const struct population *p, const struct assembly *child, int64_t gain) {
    double change = 0;
    for (int i = 0; i < child->touched_count; i++) {
        const int node = child->touched[i],
                  old[] = {child->base->prev[node], child->base->next[node]};
        change += exchange_uses(p, node, old, child->to[node], false);
    }
    return gain / fmax(-change, 1e-9);
}

static void mate(void *context, int index, int slot) {
    const struct population *p = context;
    struct member *mother = &p->members[p->mates[index]];
    struct assembly *child = &p->crew->shops[slot].assembly;
    struct random random = random_stream(p->seed, index);
    mother->gain = 0;
    if (child->meter->spent)
        return;
    child->ranking = p->ranking;
    assembly_begin(child, &mother->ring, &p->members[p->mates[(index + 1) % p->size]].ring,
                   &random);
    double best = 0;
    for (int loop = 0, wanted = CHILDREN; loop < child->loop_count && wanted > 0; loop++) {
        if (random_below(&random, child->loop_count - loop) >= wanted)
            continue;
        wanted--;
        const int64_t gain = assembly_child(child, &loop, 1);
        const double value =
            gain > 0 && child->touched_count <= MAX_SPLICES ? merit(p, child, gain) : 0;
        if (value > best) {
            best = value;
            mother->gain = gain;
            mother->splice_count = child->touched_count;
            for (int i = 0; i < child->touched_count; i++) {
                const int node = child->touched[i];
                mother->splices[i] =
                    (struct splice){node, {child->to[node][0], child->to[node][1]}};
            }
        }
        assembly_reset(child);
    }
}

static void count_child(const struct population *p, const struct member *member) {
    for (int i = 0; member->gain > 0 && i < member->splice_count; i++) {
        const struct splice *splice = &member->splices[i];
        const int old[] = {member->ring.prev[splice->node], member->ring.next[splice->node]};
        exchange_uses(p, splice->node, old, splice->to, true);
    }
}

static void replace_by_child(void *context, int index, int slot) {
    const struct population *p = context;
    struct member *member = &p->members[index];
    if (member->gain == 0)
        return;
    for (const struct splice *s = member->splices; s < member->splices + member->splice_count;
         s++) {
        member->ring.prev[s->node] = s->to[0];
        member->ring.next[s->node] = s->to[1];
    }
    ring_orient(&member->ring, p->ranking->graph->n);
    member->ring.length -= member->gain;
    meter_add(&p->crew->shops[slot].meter, p->ranking->graph->n);
}

static struct ring *shortest(const struct population *p) {
    struct ring *ring = &p->members[0].ring;
    for (int i = 1; i < p->size; i++)
        ring = p->members[i].ring.length < ring->length ? &p->members[i].ring : ring;
    return ring;
}

static void count_founders(struct population *p) {
    for (int uses = 1; uses <= p->size; uses++)
        p->entropy[uses] = -(double)uses / p->size * log((double)uses / p->size);
    for (int i = 0; i < p->size && !meter_add(&p->crew->shops->meter, 10 * p->ranking->graph->n);
         i++) {
        const struct ring *ring = &p->members[p->mates[i] = i].ring;
        for (int node = 0; node < p->ranking->graph->n; node++)
            exchange_uses(p, node, (int[]){NO_NODE, NO_NODE},
                          (int[]){ring->prev[node], ring->next[node]}, true);
    }
}

static void evolve_members(struct population *p, struct random *random) {
    struct pool *pool = p->crew->pool;
    pool_for(pool, p->size, found, p);
    if (!crew_is_spent(p->crew))
        count_founders(p);
    // A child changes one place, so on a large graph the others need long to overtake the best.
    const int patience = PATIENCE + p->size / 8 + p->ranking->graph->n / 150;
    for (int idle = 0; idle < patience && !crew_is_spent(p->crew);) {
        const int64_t before = shortest(p)->length;
        int changed = 0;
        p->seed = random_bits(random);
        random_shuffle(random, p->mates, p->size);
        pool_for(pool, p->size, mate, p);
        for (int i = 0; i < p->size; i++) {
            count_child(p, &p->members[i]);
            changed += p->members[i].gain > 0;
        }
        pool_for(pool, p->size, replace_by_child, p);
        idle = shortest(p)->length < before ? 0 : idle + (changed > 0 ? 1 : PATIENCE / 2);
    }
}

bool breed_population(const struct crew *crew, const struct ranking *ranking, int size,
                      uint64_t seed, struct ring *best) {
    const int n = ranking->graph->n;
    struct arena arena = {0};
    struct random random = random_stream(seed, size);
    struct population p = {crew,
                           ranking,
                           best,
                           size,
                           .members = ARENA_NEW(&arena, struct member, size),
                           .mates = ARENA_NEW(&arena, int, size),
                           .uses = arena_alloc(&arena, n, sizeof(int[RANKED])),
                           .entropy = ARENA_NEW(&arena, double, size + 1),
                           .seed = random_bits(&random)};
    for (int i = 0; !arena.failed && i < size; i++)
        p.members[i].ring = ring_new(n, &arena);
    bool ok = !arena.failed;
    if (ok) {
        evolve_members(&p, &random);
        if (shortest(&p)->length < INT64_MAX)
            workshop_merge(crew->shops, ranking, shortest(&p)->order, &random, best);
    }
    arena_free(&arena);
    return ok;
}
