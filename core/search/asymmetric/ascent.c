#include "core/search/asymmetric/ascent.h"

#include "core/base/macros.h"
#include "core/search/asymmetric/arborescence.h"

#include <string.h>

enum {
    STEPS = 30,       // in a round
    FIRST_LEGS = 4,   // of each list of candidates, for the sparse graph
    FURTHER_LEGS = 2, // after each round
    LEAPS = 3,        // rounds that begin with a leap
    REPAIRS = 4,      // rounds without steps, to make the sparse graph's bound the true one
};

// A step's length, as a share of the one that would close the gap to the best cycle. It doubles
// after a step that could have been longer, and shrinks by this much over a memory's length of
// failures.
static const double FIRST_PACE = 0.05, MAX_PACE = 2, SHRINK = 0.3;

// How many subgradients the direction remembers: at first, and more with each step.
static const double FIRST_MEMORY = 6, MEMORY_GROWTH = 0.06;

// Any tolls give a valid bound, and within this one no sum overflows.
static const double MAX_TOLL = 2.0 * GRAPH_MAX_LENGTH;

__extension__ typedef __int128 wide;

struct ascent {
    const struct graph *graph;
    struct candidates *candidates;
    struct meter *meter;
    const struct ring *best;
    struct arborescence *tree;
    struct inlets inlets;
    struct inlets outlets; // the legs from each node that have the least slack, at that cost
    int steps;             // so far
    double pace;

    // Each is [n]
    int64_t *toll, *trial;
    double *direction;
    int *excess;        // the arborescence's legs from a node, less 1
    int64_t *shortfall; // the most by which a leg into a node undercuts its prices
    int64_t *ranks;
    struct neighbour *chosen;
};

static struct inlets inlets_new(int n, struct arena *arena) {
    return (struct inlets){ARENA_NEW(arena, int, n),
                           ARENA_NEW(arena, struct neighbour, MAX_INLETS * n)};
}

struct ascent *ascent_new(const struct graph *graph, struct candidates *candidates,
                          struct meter *meter, struct arena *arena) {
    int n = graph->n;
    struct ascent *ascent = ARENA_NEW(arena, struct ascent, 1);
    if (ascent)
        *ascent = (struct ascent){.graph = graph,
                                  .candidates = candidates,
                                  .meter = meter,
                                  .tree = arborescence_new(n, arena),
                                  .inlets = inlets_new(n, arena),
                                  .outlets = inlets_new(n, arena),
                                  .toll = ARENA_NEW(arena, int64_t, n),
                                  .trial = ARENA_NEW(arena, int64_t, n),
                                  .direction = ARENA_NEW(arena, double, n),
                                  .excess = ARENA_NEW(arena, int, n),
                                  .shortfall = ARENA_NEW(arena, int64_t, n),
                                  .ranks = ARENA_NEW(arena, int64_t, n),
                                  .chosen = ARENA_NEW(arena, struct neighbour, n)};
    return ascent;
}

// Where there is no room, the dearest leg gives way, but not the first, which keeps all in reach.
static void add_inlet(struct ascent *ascent, int from, int to) {
    struct neighbour *legs = ascent->inlets.legs + to * MAX_INLETS;
    int *count = &ascent->inlets.count[to], dearest = 1;
    for (int i = 0; i < *count; i++) {
        if (legs[i].node == from)
            return;
        if (i > 1 && legs[i].cost + ascent->toll[legs[i].node] >
                         legs[dearest].cost + ascent->toll[legs[dearest].node])
            dearest = i;
    }
    legs[*count < MAX_INLETS ? (*count)++ : dearest] =
        (struct neighbour){leg_cost(ascent->graph, from, to), from};
}

static void add_candidates(struct ascent *ascent, int count) {
    for (int node = 0; node < ascent->graph->n; node++) {
        for (int i = 0; i < count; i++) {
            add_inlet(ascent, ascent->candidates->in[node][i].node, node);
            add_inlet(ascent, node, ascent->candidates->out[node][i].node);
        }
    }
}

// The bound that some tolls give on the sparse graph.
static wide evaluate(struct ascent *ascent, const int64_t *toll) {
    int n = ascent->graph->n;
    arborescence_solve(ascent->tree, &ascent->inlets, toll, ascent->chosen);
    wide bound = 0;
    for (int node = 0; node < n; node++)
        ascent->excess[node] = -1;
    for (int node = 0; node < n; node++) {
        struct neighbour leg = ascent->chosen[node];
        ascent->excess[leg.node]++;
        bound += leg.cost + toll[leg.node] - toll[node];
    }
    meter_add(ascent->meter, 100 * n);
    return bound;
}

static int64_t changed_toll(const struct ascent *ascent, int node, double change) {
    double toll = (double)ascent->toll[node] + change;
    return (int64_t)MAX(-MAX_TOLL, MIN(toll, MAX_TOLL));
}

// Takes the trial's tolls if they raise the bound.
static bool try_tolls(struct ascent *ascent, wide *bound) {
    wide trial = evaluate(ascent, ascent->trial);
    if (trial <= *bound)
        return false;
    *bound = trial;
    memcpy(ascent->toll, ascent->trial, ascent->graph->n * sizeof *ascent->toll);
    return true;
}

// Small steps would take for ever to shift the tolls of a whole distant cluster. But if every leg
// out of a set has slack, its tolls can fall by as much at once, and the bound gains that. The best
// such sets are the dual of an arborescence on the slacks, with the legs turned round.
static void leap(struct ascent *ascent, wide *bound) {
    int n = ascent->graph->n;
    memset(ascent->trial, 0, n * sizeof *ascent->trial);
    arborescence_solve(ascent->tree, &ascent->outlets, ascent->trial, ascent->chosen);
    for (int node = 0; node < n; node++)
        ascent->trial[node] =
            changed_toll(ascent, node, -(double)arborescence_price(ascent->tree, node));
    try_tolls(ascent, bound);
}

// Steps go from the best tolls along a running mean of the subgradients, which does not zigzag as a
// single one does (Barahona and Anbil's volume algorithm).
static void climb(struct ascent *ascent, wide bound) {
    int n = ascent->graph->n;
    int64_t target = ascent->best->length;
    double *direction = ascent->direction;
    for (int node = 0; node < n && ascent->steps == 0; node++)
        direction[node] = ascent->excess[node];
    for (int step = 0; step < STEPS && bound < target && !ascent->meter->spent; step++) {
        double weight = 1 / (FIRST_MEMORY + MEMORY_GROWTH * ascent->steps++), norm = 1e-9,
               agreement = 0;
        for (int node = 0; node < n; node++)
            norm += direction[node] * direction[node];
        double stride = ascent->pace * (double)(target - bound) / norm;
        for (int node = 0; node < n; node++)
            ascent->trial[node] = changed_toll(ascent, node, stride * direction[node]);
        bool rose = try_tolls(ascent, &bound);
        for (int node = 0; node < n; node++) {
            agreement += direction[node] * ascent->excess[node];
            direction[node] += weight * (ascent->excess[node] - direction[node]);
        }
        if (!rose)
            ascent->pace *= 1 - SHRINK * weight;
        else if (agreement >= 0)
            ascent->pace = MIN(MAX_PACE, ascent->pace * 2);
    }
}

// A leg's slack is what it costs, with its toll, beyond the prices of the sets that it enters.
static void rank_by_slack(void *context, int from, int64_t *slack) {
    struct ascent *ascent = context;
    struct neighbour *outlets = ascent->outlets.legs + from * MAX_INLETS;
    shortlist_clear(outlets, CANDIDATES, INT64_MAX);
    arborescence_prices(ascent->tree, from, slack);
    for (int to = 0; to < ascent->graph->n; to++) {
        if (to == from)
            continue;
        slack[to] = leg_cost(ascent->graph, from, to) + ascent->toll[from] - slack[to];
        ascent->shortfall[to] = MAX(ascent->shortfall[to], -slack[to]);
        shortlist_offer(outlets, CANDIDATES, to, MAX(slack[to], 0));
    }
    int next = ascent->best->next[from];
    outlets[CANDIDATES] = (struct neighbour){MAX(slack[next], 0), next};
    ascent->outlets.count[from] = CANDIDATES + 1;
}

// Raises `bound` to what the tolls prove on the complete graph, and returns whether the sparse one
// gave just that.
static bool price_all_legs(struct ascent *ascent, int64_t *bound) {
    int n = ascent->graph->n;
    wide sparse = evaluate(ascent, ascent->toll), complete = sparse;
    memset(ascent->shortfall, 0, n * sizeof *ascent->shortfall);
    candidates_choose(ascent->candidates, ascent->graph, rank_by_slack, ascent, ascent->ranks,
                      ascent->meter);
    if (ascent->meter->spent)
        return true;
    for (int node = 0; node < n; node++)
        complete -= ascent->shortfall[node];
    *bound = (int64_t)MAX(*bound, complete);
    add_candidates(ascent, FURTHER_LEGS);
    return complete == sparse;
}

static void publish_prices(const struct ascent *ascent) {
    struct candidates *candidates = ascent->candidates;
    for (int node = 0; node < ascent->graph->n; node++) {
        int64_t least = INT64_MAX;
        for (const struct neighbour *in = candidates->in[node];
             in < candidates->in[node] + CANDIDATES; in++)
            least = MIN(least, in->cost + ascent->toll[in->node]);
        candidates->leave[node] = -ascent->toll[node];
        candidates->enter[node] = least;
    }
}

int64_t ascend(struct ascent *ascent, const struct ring *best, int rounds) {
    ascent->best = best;
    ascent->pace = FIRST_PACE;
    for (int node = 0; node < ascent->graph->n; node++) {
        ascent->toll[node] = -ascent->candidates->leave[node];
        add_inlet(ascent, best->prev[node], node);
    }
    add_candidates(ascent, FIRST_LEGS);
    int64_t bound = 0;
    for (int round = 0;; round++) {
        bool settled = price_all_legs(ascent, &bound);
        if (ascent->meter->spent || bound > best->length - ascent->graph->grain)
            return bound;
        if (round >= rounds + (settled ? 0 : REPAIRS))
            break;
        if (round < rounds) {
            wide sparse = evaluate(ascent, ascent->toll);
            if (round < LEAPS)
                leap(ascent, &sparse);
            climb(ascent, sparse);
        }
    }
    publish_prices(ascent);
    return bound;
}
