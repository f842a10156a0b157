#include "core/search/asymmetric/asymmetric.h"

#include "core/base/macros.h"
#include "core/search/asymmetric/ascent.h"
#include "core/search/asymmetric/branch.h"
#include "core/search/asymmetric/chain.h"
#include "core/search/asymmetric/evolve.h"
#include "core/search/asymmetric/likeness.h"
#include "core/search/asymmetric/walk.h"
#include "core/search/exact.h"
#include "core/search/progress.h"
#include "core/search/symmetric/symmetric.h"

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
    MAX_POPULATION = 400,
    MAX_FAILURES = 4, // populations in a row that find nothing shorter, at effort best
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

struct hunt {
    const struct graph *graph;
    const struct search_options *options;
    struct plan plan;
    struct arena arena;
    struct meter meter;
    struct random random;
    struct ring best;
    int64_t bound;
    struct candidates candidates;
    struct chainer *chainer;
    struct ascent *ascent;
    bool adopted; // the best cycle came from a simpler problem
    bool hurried; // the clock cut one short
};

static bool is_over(const struct hunt *hunt) {
    progress_tell(hunt->options, hunt->graph, hunt->best.length);
    return hunt->arena.failed || hunt->meter.spent ||
           graph_is_proven(hunt->graph, hunt->best.length, hunt->bound);
}

static void improve(struct hunt *hunt, double kicks) {
    if (!is_over(hunt))
        chainer_improve(hunt->chainer, &hunt->best, (int)(kicks * MAX(hunt->graph->n, FEW_NODES)),
                        hunt->bound, &hunt->random);
}

static void start(struct hunt *hunt) {
    const struct graph *graph = hunt->graph;
    walk(graph, NULL, &hunt->random, &hunt->meter, &hunt->best);
    for (int i = 0; i < hunt->options->tour_count; i++) {
        const int *given = hunt->options->tours + (size_t)i * graph->n;
        if (graph_length(graph, given) <= hunt->best.length)
            ring_set(&hunt->best, graph, given);
    }
}

static void rank_by_price(void *context, int from, int64_t *ranks) {
    const struct hunt *hunt = context;
    int n = hunt->graph->n;
    int64_t least = INT64_MAX;
    for (int to = 0; to < n; to++) {
        ranks[to] = leg_cost(hunt->graph, from, to) - hunt->candidates.enter[to];
        least = to != from && ranks[to] < least ? ranks[to] : least;
    }
    for (int to = 0; to < n; to++)
        ranks[to] -= least;
    hunt->candidates.leave[from] = least;
}

// The assignment problem gives a bound, the first candidates, a good cycle, and often a proof.
static void assign(struct hunt *hunt) {
    const struct graph *graph = hunt->graph;
    int64_t n = graph->n;
    struct arena *arena = &hunt->arena;
    struct assigner *assigner = assigner_new(graph, &hunt->meter, arena);
    struct assignment root = assignment_new(n, arena);
    struct patcher patcher = patcher_new(graph, &hunt->candidates, &hunt->meter, arena);
    int64_t *ranks = ARENA_NEW(arena, int64_t, n);
    int *scratch = ARENA_NEW(arena, int, n);
    if (is_over(hunt))
        return;
    bool complete = assigner_solve(assigner, &root);
    hunt->bound = root.bound;
    memcpy(hunt->candidates.enter, root.price, n * sizeof *root.price);
    candidates_choose(&hunt->candidates, graph, rank_by_price, hunt, ranks, &hunt->meter);
    if (complete && !hunt->meter.spent)
        branch_offer(&root, &patcher, &hunt->best, scratch);
    improve(hunt, 0);
    for (int try = 0; try < 2 && complete && !is_over(hunt); try++) {
        int64_t work = (int64_t)(hunt->plan.branch_work * n * (try ? SECOND_TRY : 1));
        if (branch_and_bound(assigner, &root, &patcher, &hunt->best, work, arena))
            hunt->bound = worth_below(graph, hunt->best.length);
        if (hunt->best.length - hunt->bound > NEARLY_PROVEN * hunt->bound)
            break;
    }
}

// Improves a cycle that a simpler problem suggests, and takes it if it is then the shortest.
static void adopt(struct hunt *hunt, const int *cycle) {
    struct ring ring = ring_new(hunt->graph->n, &hunt->arena);
    if (hunt->arena.failed)
        return;
    ring_set(&ring, hunt->graph, cycle);
    chainer_improve(hunt->chainer, &ring, 0, hunt->bound, &hunt->random);
    if (ring.length < hunt->best.length) {
        hunt->best = ring;
        hunt->adopted = true;
    }
}

// Returns whether it wrote a cycle.
static bool solve_simpler(struct hunt *hunt, const struct graph *simpler, enum effort effort,
                          int *cycle) {
    const struct search_options options = {.effort = effort,
                                           .seed = random_bits(&hunt->random),
                                           .budget = hunt->options->budget,
                                           .pool = hunt->options->pool};
    struct search_result result = {0};
    struct error error;
    if (is_over(hunt))
        return false;
    hunt->arena.failed = simpler->n <= EXACT_MAX_NODES
                             ? !exact_cycle(simpler, cycle)
                             : !(simpler->symmetric ? symmetric_search : asymmetric_search)(
                                   simpler, &options, cycle, &result, &error);
    hunt->hurried |= result.cut_short;
    hunt->meter.spent = budget_spent(options.budget);
    return !hunt->arena.failed;
}

static void try_without_twins(struct hunt *hunt) {
    const struct graph *graph = hunt->graph;
    if (is_over(hunt) || hunt->best.length >= graph->forbidden)
        return;
    int64_t tolerance = (hunt->best.length - hunt->bound) / graph->n / 4;
    struct twins twins =
        twins_find(graph, &hunt->candidates, tolerance, &hunt->meter, &hunt->arena);
    if (twins.largest < CROWD || is_over(hunt))
        return;
    struct graph leaders = twins_graph(&twins, graph, &hunt->meter, &hunt->arena);
    int *groups = ARENA_NEW(&hunt->arena, int, twins.count);
    int *cycle = ARENA_NEW(&hunt->arena, int, graph->n);
    if (solve_simpler(hunt, &leaders, hunt->options->effort, groups)) {
        twins_expand(&twins, groups, cycle);
        adopt(hunt, cycle);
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
static void try_symmetric(struct hunt *hunt) {
    int64_t backwards = 0;
    for (int node = 0; node < hunt->graph->n; node++)
        backwards += leg_cost(hunt->graph, node, hunt->best.prev[node]);
    if (is_over(hunt) || backwards - hunt->best.length > NEARLY_SYMMETRIC * hunt->best.length)
        return;
    struct arena arena = {0};
    struct graph mean = symmetrised(hunt->graph, &hunt->meter, &arena);
    int *cycle = ARENA_NEW(&arena, int, mean.n);
    hunt->arena.failed = arena.failed;
    bool thorough = hunt->options->effort != EFFORT_FAST && mean.n > MANY_NODES;
    if (solve_simpler(hunt, &mean, thorough ? EFFORT_STANDARD : EFFORT_FAST, cycle))
        adopt(hunt, cycle);
    arena_free(&arena);
}

static void raise_bound(struct hunt *hunt, int rounds) {
    if (is_over(hunt))
        return;
    int64_t bound = ascend(hunt->ascent, &hunt->best, rounds);
    hunt->bound = MAX(hunt->bound, bound);
}

// Returns whether that found a shorter cycle.
static bool breed(struct hunt *hunt, int size, double kicks) {
    int64_t before = hunt->best.length;
    const struct evolution evolution = {.graph = hunt->graph,
                                        .candidates = &hunt->candidates,
                                        .size = size,
                                        .kicks = (int)(kicks * hunt->graph->n),
                                        .patience = hunt->plan.patience,
                                        .work = hunt->plan.breeding_work,
                                        .goal = hunt->bound,
                                        .seed = random_bits(&hunt->random),
                                        .pool = hunt->options->pool};
    if (!is_over(hunt))
        hunt->arena.failed |= !evolve(&evolution, &hunt->best, &hunt->meter);
    improve(hunt, hunt->plan.kicks);
    return hunt->best.length < before;
}

// On a large graph, a small population takes most of the time, and does not catch up with a cycle
// that is already very good.
static bool is_worth_breeding(const struct hunt *hunt) {
    return hunt->options->effort != EFFORT_FAST || hunt->graph->n <= MANY_NODES ||
           !(hunt->adopted || hunt->best.length - hunt->bound < CLOSE_ENOUGH * hunt->bound);
}

static void run(struct hunt *hunt) {
    start(hunt);
    assign(hunt);
    try_without_twins(hunt);
    try_symmetric(hunt);
    improve(hunt, hunt->plan.kicks);
    int size = hunt->plan.population;
    if (is_worth_breeding(hunt)) {
        raise_bound(hunt, hunt->plan.ascent_rounds);
        breed(hunt, size, 0);
    }
    if (hunt->options->bound || hunt->options->effort == EFFORT_BEST)
        raise_bound(hunt, BOUND_ROUNDS);
    for (int failures = 0; hunt->options->effort == EFFORT_BEST && failures < MAX_FAILURES;) {
        size = MIN(2 * size, MAX_POPULATION);
        failures = breed(hunt, size, FOUNDER_KICKS) ? 0 : failures + 1;
    }
}

bool asymmetric_search(const struct graph *graph, const struct search_options *options, int *cycle,
                       struct search_result *result, struct error *error) {
    struct hunt hunt = {.graph = graph,
                        .options = options,
                        .plan = PLANS[options->effort],
                        .meter = {.budget = options->budget},
                        .random = random_stream(options->seed, 0)};
    hunt.best = ring_new(graph->n, &hunt.arena);
    hunt.candidates = candidates_new(graph->n, &hunt.arena);
    hunt.chainer = chainer_new(graph, &hunt.candidates, &hunt.meter, &hunt.arena);
    hunt.ascent = ascent_new(graph, &hunt.candidates, &hunt.meter, &hunt.arena);
    if (!hunt.arena.failed)
        run(&hunt);
    bool ok = !hunt.arena.failed || error_no_memory(error);
    if (ok) {
        memcpy(cycle, hunt.best.order, graph->n * sizeof *cycle);
        *result = (struct search_result){graph_lower_bound(graph, hunt.bound),
                                         hunt.meter.spent || hunt.hurried};
    }
    arena_free(&hunt.arena);
    return ok;
}
