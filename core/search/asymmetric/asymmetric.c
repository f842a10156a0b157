#include "core/search/asymmetric/asymmetric.h"

#include "core/base/macros.h"
#include "core/search/asymmetric/ascent.h"
#include "core/search/asymmetric/branch.h"
#include "core/search/asymmetric/breed.h"
#include "core/search/asymmetric/chain.h"
#include "core/search/asymmetric/likeness.h"
#include "core/search/asymmetric/walk.h"

#include <string.h>

struct plan {
    int branch_work; // for each node
    double kicks;    // for each node, before and after breeding
    int ascent_rounds;
    int population;
    int patience; // in generations
    int breeding_work;
};

static const struct plan PLANS[] = {
    [EFFORT_FAST] = {3000, 0.2, 4, 20, 15, 2000},
    [EFFORT_STANDARD] = {6000, 0.5, 5, 56, 25, 3000},
    [EFFORT_BEST] = {100000, 2, 8, 56, 50, 100000},
};

enum {
    FEW_NODES = 100,  // a smaller graph is kicked as often as this one
    CROWD = 6,        // twins, from which they get in the way
    MANY_NODES = 600, // beyond which a simpler problem does more good than the population
    BOUND_ROUNDS = 25,
};

// The share by which a good cycle may be longer backwards, for the symmetric search to be of help.
static const double NEARLY_SYMMETRIC = 0.04;

// With the assignment within this share of the best cycle, branching beats breeding: it gets a
// second try, from that better cycle and with several times the work.
static const double NEARLY_PROVEN = 0.025, SECOND_TRY = 8;

// A cycle within this share of the bound is good enough for effort fast.
static const double CLOSE_ENOUGH = 0.002;

// For each node, in the later populations of effort best.
static const double FOUNDER_KICKS = 0.05;

struct stages {
    struct hunt *hunt;
    struct plan plan;
    struct candidates candidates;
    struct chainer *chainer;
    struct ascent *ascent;
    bool adopted; // the best cycle came from a simpler problem
};

static void improve(struct stages *s, double kicks) {
    struct hunt *hunt = s->hunt;
    if (!hunt_is_over(hunt))
        chainer_improve(s->chainer, &hunt->best, (int)(kicks * MAX(hunt->graph->n, FEW_NODES)),
                        hunt->bound, &hunt->random);
}

static void start(struct hunt *hunt) {
    struct ring nearest = ring_new(hunt->graph->n, &hunt->arena);
    if (hunt_is_over(hunt))
        return;
    walk(hunt->graph, NULL, &hunt->random, hunt->meter, &nearest);
    hunt_offer(hunt, nearest.order);
}

static void rank_by_price(void *context, int from, int64_t *ranks) {
    const struct stages *s = context;
    const struct graph *graph = s->hunt->graph;
    int n = graph->n;
    int64_t least = INT64_MAX;
    for (int to = 0; to < n; to++) {
        ranks[to] = leg_cost(graph, from, to) - s->candidates.enter[to];
        least = to != from && ranks[to] < least ? ranks[to] : least;
    }
    for (int to = 0; to < n; to++)
        ranks[to] -= least;
    s->candidates.leave[from] = least;
}

// The assignment problem gives a bound, the first candidates, a good cycle, and often a proof.
static void assign(struct stages *s) {
    struct hunt *hunt = s->hunt;
    const struct graph *graph = hunt->graph;
    int64_t n = graph->n;
    struct arena *arena = &hunt->arena;
    struct assigner *assigner = assigner_new(graph, hunt->meter, arena);
    struct assignment root = assignment_new(n, arena);
    struct patcher patcher = patcher_new(graph, &s->candidates, hunt->meter, arena);
    int64_t *ranks = ARENA_NEW(arena, int64_t, n);
    int *scratch = ARENA_NEW(arena, int, n);
    if (hunt_is_over(hunt))
        return;
    bool complete = assigner_solve(assigner, &root);
    hunt->bound = root.bound;
    memcpy(s->candidates.enter, root.price, n * sizeof *root.price);
    candidates_choose(&s->candidates, graph, rank_by_price, s, ranks, hunt->meter);
    if (complete && !hunt->meter->spent)
        branch_offer(&root, &patcher, &hunt->best, scratch);
    improve(s, 0);
    for (int try = 0; try < 2 && complete && !hunt_is_over(hunt); try++) {
        int64_t work = (int64_t)(s->plan.branch_work * n * (try ? SECOND_TRY : 1));
        if (branch_and_bound(assigner, &root, &patcher, &hunt->best, work, arena))
            hunt->bound = worth_below(graph, hunt->best.length);
        if (hunt->best.length - hunt->bound > NEARLY_PROVEN * hunt->bound)
            break;
    }
}

// Improves a cycle that a simpler problem suggests, and takes it if it is then the shortest.
static void adopt(struct stages *s, const int *cycle) {
    struct hunt *hunt = s->hunt;
    struct ring ring = ring_new(hunt->graph->n, &hunt->arena);
    if (hunt->arena.failed)
        return;
    ring_set(&ring, hunt->graph, cycle);
    chainer_improve(s->chainer, &ring, 0, hunt->bound, &hunt->random);
    if (ring.length < hunt->best.length) {
        hunt->best = ring;
        s->adopted = true;
    }
}

static void try_without_twins(struct stages *s) {
    struct hunt *hunt = s->hunt;
    const struct graph *graph = hunt->graph;
    if (hunt_is_over(hunt) || hunt->best.length >= graph->forbidden)
        return;
    int64_t tolerance = (hunt->best.length - hunt->bound) / graph->n / 4;
    struct twins twins = twins_find(graph, &s->candidates, tolerance, hunt->meter, &hunt->arena);
    if (twins.largest < CROWD || hunt_is_over(hunt))
        return;
    struct graph leaders = twins_graph(&twins, graph, hunt->meter, &hunt->arena);
    int *groups = ARENA_NEW(&hunt->arena, int, twins.count);
    int *cycle = ARENA_NEW(&hunt->arena, int, graph->n);
    if (hunt_simpler(hunt, &leaders, hunt->options->effort, 1, groups)) {
        twins_expand(&twins, groups, cycle);
        adopt(s, cycle);
    }
}

// The mean of the two directions.
static struct graph symmetrised(const struct graph *graph, struct meter *meter,
                                struct arena *arena) {
    size_t n = graph->n;
    int64_t *matrix = ARENA_NEW(arena, int64_t, n * n);
    for (int from = 0; matrix && from < graph->n && !meter_add(meter, 2 * graph->n); from++) {
        for (int to = 0; to < graph->n; to++) {
            int64_t there = leg_cost(graph, from, to), back = leg_cost(graph, to, from);
            matrix[from * n + to] =
                MAX(there, back) < graph->forbidden ? (there + back) / 2 : graph->forbidden;
        }
    }
    struct graph mean = *graph;
    mean.symmetric = true;
    mean.matrix = matrix;
    mean.grain = MAX(graph->grain / 2, 1);
    return mean;
}

// Where direction hardly matters, a population splits into cycles that run opposite ways and have
// no legs in common. The symmetric search has no such trouble.
static void try_symmetric(struct stages *s) {
    struct hunt *hunt = s->hunt;
    int64_t backwards = 0;
    for (int node = 0; node < hunt->graph->n; node++)
        backwards += leg_cost(hunt->graph, node, hunt->best.prev[node]);
    if (hunt_is_over(hunt) || backwards - hunt->best.length > NEARLY_SYMMETRIC * hunt->best.length)
        return;
    struct arena arena = {0};
    struct graph mean = symmetrised(hunt->graph, hunt->meter, &arena);
    int *cycle = ARENA_NEW(&arena, int, mean.n);
    hunt->arena.failed = arena.failed;
    bool thorough = hunt->options->effort != EFFORT_FAST && mean.n > MANY_NODES;
    if (hunt_simpler(hunt, &mean, thorough ? EFFORT_STANDARD : EFFORT_FAST, 1, cycle))
        adopt(s, cycle);
    arena_free(&arena);
}

static void raise_bound(struct stages *s, int rounds) {
    if (hunt_is_over(s->hunt))
        return;
    int64_t bound = ascend(s->ascent, &s->hunt->best, rounds);
    s->hunt->bound = MAX(s->hunt->bound, bound);
}

static void breed(struct stages *s, int size, double kicks) {
    struct hunt *hunt = s->hunt;
    const struct breeding_plan plan = {.graph = hunt->graph,
                                       .candidates = &s->candidates,
                                       .size = size,
                                       .kicks = (int)(kicks * hunt->graph->n),
                                       .patience = s->plan.patience,
                                       .work = s->plan.breeding_work,
                                       .goal = hunt->bound,
                                       .seed = random_bits(&hunt->random)};
    if (!hunt_is_over(hunt))
        hunt->arena.failed |= !breed_asymmetric(&hunt->crew, &plan, &hunt->best);
    improve(s, s->plan.kicks);
}

static void breed_again(void *context, int size) {
    breed(context, size, FOUNDER_KICKS);
}

// On a large graph, a small population takes most of the time, and does not catch up with a cycle
// that is already very good.
static bool is_worth_breeding(const struct stages *s) {
    const struct hunt *hunt = s->hunt;
    return hunt->options->effort != EFFORT_FAST || hunt->graph->n <= MANY_NODES ||
           !(s->adopted || hunt->best.length - hunt->bound < CLOSE_ENOUGH * hunt->bound);
}

void asymmetric_stages(struct hunt *hunt) {
    const enum effort effort = hunt->options->effort;
    struct stages s = {hunt, PLANS[effort],
                       .candidates = candidates_new(hunt->graph->n, &hunt->arena)};
    s.chainer = chainer_new(hunt->graph, &s.candidates, hunt->meter, &hunt->arena);
    s.ascent = ascent_new(hunt->graph, &s.candidates, hunt->meter, &hunt->arena);
    const struct budget before_breeding = hunt_time_to_breed(hunt, 3);
    start(hunt);
    assign(&s);
    try_without_twins(&s);
    try_symmetric(&s);
    improve(&s, s.plan.kicks);
    if (is_worth_breeding(&s)) {
        raise_bound(&s, s.plan.ascent_rounds);
        if (effort != EFFORT_FAST && !hunt_is_over(hunt) && budget_spent(&before_breeding)) {
            hunt->hurried = true;
            breed(&s, PLANS[EFFORT_FAST].population, 0);
        }
        breed(&s, s.plan.population, 0);
    }
    if (effort == EFFORT_BEST || hunt->options->bound)
        raise_bound(&s, BOUND_ROUNDS);
    if (effort == EFFORT_BEST)
        hunt_to_the_end(hunt, s.plan.population, breed_again, &s);
}
