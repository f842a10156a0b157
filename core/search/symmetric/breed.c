#include "core/search/symmetric/breed.h"

#include "core/search/population.h"

enum {
    CHILDREN = 20,     // of each pair
    PATIENCE = 10,     // generations with no shorter cycle, and more for large problems
    MAX_SPLICES = 256, // a child that changes more nodes is passed over
};

struct breeding {
    struct population population;
    struct workshop *shops;
    const struct ranking *ranking;
    const struct ring *fallback;
    int (*uses)[RANKED]; // [node]: how many members have each ranked edge
};

static void found(void *context, struct ring *made, struct random *random, int slot) {
    const struct breeding *b = context;
    workshop_found(&b->shops[slot], b->ranking, b->fallback, random, made);
}

// Returns the entropy that is lost if a node's neighbours change, and counts the change if
// `commit`.
static double exchange_uses(const struct breeding *b, int node, const int old[2], const int new[2],
                            bool commit) {
    const double *entropy = b->population.entropy;
    double lost = 0;
    for (int i = 0; i < 4; i++) {
        const int step = i < 2 ? -1 : 1, to = i < 2 ? old[i] : new[i - 2];
        const int *other = i < 2 ? new : old;
        if (to == other[0] || to == other[1] || to == NO_NODE)
            continue;
        const int rank = rank_of(b->ranking, node, to);
        if (rank < RANKED) {
            int *uses = &b->uses[node][rank];
            lost += entropy[*uses] - entropy[*uses + step];
            if (commit)
                *uses += step;
        }
    }
    return lost;
}

static void count(void *context, const struct splice *splice, const int old[2]) {
    exchange_uses(context, splice->node, old, splice->to, true);
}

static void weigh_child(const struct breeding *b, const struct assembly *child, int64_t gain,
                        struct member *mother) {
    const int *end = child->touched + child->touched_count;
    double lost = 0;
    for (const int *node = child->touched; node < end; node++) {
        const int old[] = {mother->ring.prev[*node], mother->ring.next[*node]};
        lost += exchange_uses(b, *node, old, child->to[*node], false);
    }
    if (member_prefers(mother, gain, lost))
        for (const int *node = child->touched; node < end; node++)
            mother->splices[mother->splice_count++] =
                (struct splice){*node, {child->to[*node][0], child->to[*node][1]}};
}

static void mate(void *context, struct member *mother, const struct ring *father,
                 struct random *random, int slot) {
    const struct breeding *b = context;
    struct assembly *child = &b->shops[slot].assembly;
    child->ranking = b->ranking;
    assembly_begin(child, &mother->ring, father, random);
    for (int loop = 0, wanted = CHILDREN; loop < child->loop_count && wanted > 0; loop++) {
        if (random_below(random, child->loop_count - loop) >= wanted)
            continue;
        wanted--;
        const int64_t gain = assembly_child(child, &loop, 1);
        if (gain > 0 && child->touched_count <= MAX_SPLICES)
            weigh_child(b, child, gain, mother);
        assembly_reset(child);
    }
}

static const struct species SPECIES = {found, mate, count};

static void converge(struct population *population) {
    // A child changes one place, so on a large graph the others need long to overtake the best.
    const int patience = PATIENCE + population->size / 8 + population->graph->n / 150;
    for (int idle = 0; idle < patience;) {
        const int64_t before = population_shortest(population)->length;
        const int changed = population_breed(population);
        idle += changed > 0 ? 1 : PATIENCE / 2;
        idle = population_shortest(population)->length < before ? 0 : idle;
    }
}

bool breed_symmetric(const struct crew *crew, struct workshop *shops, const struct ranking *ranking,
                     int size, uint64_t seed, struct ring *best) {
    struct arena arena = {0};
    struct breeding b = {.shops = shops, .ranking = ranking, .fallback = best};
    b.population = (struct population){
        ranking->graph, crew, &SPECIES, &b, size, .random = random_stream(seed, size)};
    b.uses = arena_alloc(&arena, ranking->graph->n, sizeof *b.uses);
    population_open(&b.population, MAX_SPLICES, &arena);
    const bool ok = !arena.failed;
    if (ok) {
        converge(&b.population);
        const struct ring *shortest = population_shortest(&b.population);
        if (shortest->length < INT64_MAX)
            workshop_merge(shops, ranking, shortest->order, &b.population.random, best);
    }
    arena_free(&arena);
    return ok;
}
