#include "core/search/asymmetric/breed.h"

#include "core/base/macros.h"
#include "core/search/asymmetric/chain.h"
#include "core/search/asymmetric/crossover.h"
#include "core/search/asymmetric/walk.h"
#include "core/search/population.h"

enum {
    CHILDREN = 30, // of each couple
    MAX_IDLE = 3,  // generations in a row without any better child
};

// What one thread works with, padded so that no two share a cache line.
struct breeder {
    struct meter *meter;
    struct chainer *chainer;
    struct crossover crossover;
    char padding[64];
};

struct breeding {
    struct population population;
    const struct breeding_plan *plan;
    struct breeder *breeders;
    uint16_t *uses; // [from, to]: the members that take a leg
    bool blocks;
};

static void found(void *context, struct ring *made, struct random *random, int slot) {
    const struct breeding *b = context;
    walk(b->plan->graph, b->plan->candidates, random, b->breeders[slot].meter, made);
    chainer_improve(b->breeders[slot].chainer, made, b->plan->kicks, b->plan->goal, random);
}

static uint16_t *uses_from(const struct breeding *b, int node) {
    return b->uses + (size_t)node * b->plan->graph->n;
}

static void count(void *context, const struct splice *splice, const int old[2]) {
    uint16_t *uses = uses_from(context, splice->node);
    if (old[1] != NO_NODE)
        uses[old[1]]--;
    uses[splice->to[1]]++;
}

static void weigh_child(const struct breeding *b, const struct patcher *child, int64_t gain,
                        struct member *mother) {
    const double *entropy = b->population.entropy;
    const int *end = child->changed + child->changed_count;
    double lost = 0;
    for (const int *node = child->changed; node < end; node++) {
        const int before = mother->ring.next[*node], after = child->next[*node];
        const int dropped = uses_from(b, *node)[before], taken = uses_from(b, *node)[after];
        if (before != after)
            lost += entropy[dropped] - entropy[dropped - 1] + entropy[taken] - entropy[taken + 1];
    }
    if (member_prefers(mother, gain, lost))
        for (const int *node = child->changed; node < end; node++)
            mother->splices[mother->splice_count++] =
                (struct splice){*node, {child->prev[*node], child->next[*node]}};
}

static void mate(void *context, struct member *mother, const struct ring *father,
                 struct random *random, int slot) {
    const struct breeding *b = context;
    struct crossover *crossover = &b->breeders[slot].crossover;
    crossover_begin(crossover, &mother->ring, father, random);
    for (int i = 0; i < MIN(crossover->count, CHILDREN) && !b->breeders[slot].meter->spent; i++) {
        const int64_t length = crossover_child(crossover, i, b->blocks, random);
        if (length < mother->ring.length && length != father->length) // or most likely his copy
            weigh_child(b, &crossover->child, mother->ring.length - length, mother);
    }
}

static const struct species SPECIES = {found, mate, count};

static void converge(struct population *population, const struct breeding_plan *plan) {
    const int64_t end =
        crew_work(population->crew) + (int64_t)plan->work * plan->size * plan->graph->n;
    for (int idle = 0, stale = 0; idle < MAX_IDLE && stale < plan->patience;) {
        const int64_t before = population_shortest(population)->length;
        if (before <= plan->goal || crew_work(population->crew) > end)
            break;
        idle = population_breed(population) > 0 ? 0 : idle + 1;
        stale = population_shortest(population)->length < before ? 0 : stale + 1;
    }
}

static void run(struct breeding *b, struct ring *best) {
    converge(&b->population, b->plan);
    // Any sooner, and a cycle that is far better than the founders would crowd out their legs.
    population_admit(&b->population, best);
    converge(&b->population, b->plan);
    b->blocks = true;
    converge(&b->population, b->plan);
    const struct ring *shortest = population_shortest(&b->population);
    if (shortest->length < best->length)
        ring_set(best, b->plan->graph, shortest->order);
}

bool breed_asymmetric(const struct crew *crew, const struct breeding_plan *plan,
                      struct ring *best) {
    const struct graph *graph = plan->graph;
    struct arena arena = {0};
    struct breeding b = {.plan = plan,
                         .breeders = ARENA_NEW(&arena, struct breeder, crew->size),
                         .uses = ARENA_NEW(&arena, uint16_t, (size_t)graph->n * graph->n)};
    b.population = (struct population){graph, crew,       &SPECIES,
                                       &b,    plan->size, .random = random_stream(plan->seed, 0)};
    for (int slot = 0; slot < crew->size && !arena.failed; slot++) {
        struct meter *meter = &crew->hands[slot].meter;
        b.breeders[slot] =
            (struct breeder){meter, chainer_new(graph, plan->candidates, meter, &arena),
                             .crossover = crossover_new(graph, plan->candidates, meter, &arena)};
    }
    population_open(&b.population, graph->n, &arena);
    const bool ok = !arena.failed;
    if (ok)
        run(&b, best);
    arena_free(&arena);
    return ok;
}
