// Nagata's genetic algorithm. In a generation, each member mates with one other and gives way to
// its best child: the one that gains most for each unit of variety that the population would lose.
//
// All children are made before any is taken in, each from its own random stream, so the result does
// not depend on the number of threads.
#pragma once

#include "core/base/random.h"
#include "core/search/crew.h"
#include "core/search/ring.h"

// A node of a child, with the nodes before and after it. With symmetric costs, they are in no
// order.
struct splice {
    int node, to[2];
};

struct member {
    struct ring ring; // its length is INT64_MAX if the budget was spent before it was founded

    // Its best child in this generation
    int64_t gain;
    double merit;
    struct splice *splices; // the nodes at which it differs
    int splice_count;
};

// How cycles of one kind are made. The first two run on any of the crew's threads.
struct species {
    void (*found)(void *context, struct ring *made, struct random *random, int slot);
    void (*mate)(void *context, struct member *mother, const struct ring *father,
                 struct random *random, int slot);

    // Notes that a member's node has new neighbours. A founder's old ones are NO_NODE.
    void (*count)(void *context, const struct splice *splice, const int old[2]);
};

struct population {
    const struct graph *graph;
    const struct crew *crew;
    const struct species *species;
    void *context;
    int size; // at least 2
    struct random random;

    // Set by population_open()
    struct member *members;
    double *entropy; // [size + 1]: an edge's share, by the number of members that have it
    int *circle;     // each member mates with the next
    uint64_t seed;   // of this generation
};

// Founds the members, each with room for so many splices. The caller checks the arena for failure.
void population_open(struct population *population, int splices, struct arena *arena);

// One generation, unless the budget is spent. Returns how many members changed.
int population_breed(struct population *population);

const struct ring *population_shortest(const struct population *population);

// The cycle takes the place of the longest member.
void population_admit(struct population *population, const struct ring *ring);

// For `mate`: whether this child is the mother's best so far. If so, add its splices.
static inline bool member_prefers(struct member *mother, int64_t gain, double entropy_lost) {
    const double merit = (double)gain / fmax(entropy_lost, 1e-9);
    if (merit <= mother->merit)
        return false;
    mother->gain = gain;
    mother->merit = merit;
    mother->splice_count = 0;
    return true;
}
