#include "core/search/population.h"

static struct meter *meter_of(const struct population *p, int slot) {
    return &p->crew->hands[slot].meter;
}

static void for_each_member(struct population *p, void (*body)(void *, int, int)) {
    p->seed = random_bits(&p->random);
    pool_for(p->crew->pool, p->size, body, p);
}

static void found(void *context, int index, int slot) {
    const struct population *p = context;
    struct random random = random_stream(p->seed, index);
    if (!meter_add(meter_of(p, slot), p->graph->n))
        p->species->found(p->context, &p->members[index].ring, &random, slot);
}

// `old` is NULL for a founder.
static void count(const struct population *p, const struct ring *old, struct splice splice) {
    const int node = splice.node;
    const int before[] = {old ? old->prev[node] : NO_NODE, old ? old->next[node] : NO_NODE};
    p->species->count(p->context, &splice, before);
}

static void count_ring(const struct population *p, const struct ring *old, const struct ring *new) {
    for (int node = 0; node < p->graph->n; node++)
        count(p, old, (struct splice){node, {new->prev[node], new->next[node]}});
    meter_add(meter_of(p, 0), 20 * p->graph->n);
}

void population_open(struct population *p, int splices, struct arena *arena) {
    p->members = ARENA_NEW(arena, struct member, p->size);
    p->entropy = ARENA_NEW(arena, double, p->size + 1);
    p->circle = ARENA_NEW(arena, int, p->size);
    for (int i = 0; i < p->size && !arena->failed; i++) {
        const double share = (i + 1.0) / p->size;
        p->entropy[i + 1] = -share * log(share);
        p->circle[i] = i;
        p->members[i] = (struct member){.ring = ring_new(p->graph->n, arena),
                                        .splices = ARENA_NEW(arena, struct splice, splices)};
    }
    if (arena->failed)
        return;
    for_each_member(p, found);
    for (int i = 0; i < p->size && !crew_is_spent(p->crew); i++)
        count_ring(p, NULL, &p->members[i].ring);
}

static void mate(void *context, int index, int slot) {
    const struct population *p = context;
    struct random random = random_stream(p->seed, index);
    if (!meter_add(meter_of(p, slot), p->graph->n))
        p->species->mate(p->context, &p->members[p->circle[index]],
                         &p->members[p->circle[(index + 1) % p->size]].ring, &random, slot);
}

static void give_way_to_child(void *context, int index, int slot) {
    const struct population *p = context;
    struct member *member = &p->members[index];
    if (member->splice_count == 0)
        return;
    while (member->splice_count > 0) {
        const struct splice splice = member->splices[--member->splice_count];
        member->ring.prev[splice.node] = splice.to[0];
        member->ring.next[splice.node] = splice.to[1];
    }
    (p->graph->symmetric ? ring_orient : ring_relink)(&member->ring, p->graph->n);
    member->ring.length -= member->gain;
    member->merit = 0;
    meter_add(meter_of(p, slot), p->graph->n);
}

int population_breed(struct population *p) {
    if (crew_is_spent(p->crew))
        return 0;
    random_shuffle(&p->random, p->circle, p->size);
    for_each_member(p, mate);
    int changed = 0;
    for (const struct member *member = p->members; member < p->members + p->size; member++) {
        for (int i = 0; i < member->splice_count; i++)
            count(p, &member->ring, member->splices[i]);
        changed += member->splice_count > 0;
    }
    for_each_member(p, give_way_to_child);
    return changed;
}

// The shortest member, or with a sign of -1 the longest.
static struct ring *extreme(const struct population *p, int sign) {
    struct ring *chosen = &p->members[0].ring;
    for (int i = 1; i < p->size; i++)
        if (sign * p->members[i].ring.length < sign * chosen->length)
            chosen = &p->members[i].ring;
    return chosen;
}

const struct ring *population_shortest(const struct population *p) {
    return extreme(p, 1);
}

void population_admit(struct population *p, const struct ring *ring) {
    if (crew_is_spent(p->crew))
        return;
    struct ring *longest = extreme(p, -1);
    count_ring(p, longest, ring);
    ring_set(longest, p->graph, ring->order);
}
