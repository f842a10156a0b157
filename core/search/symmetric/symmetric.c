#include "core/search/symmetric/symmetric.h"

#include "core/base/macros.h"
#include "core/search/progress.h"
#include "core/search/symmetric/ascent.h"
#include "core/search/symmetric/huddles.h"
#include "core/search/symmetric/landmarks.h"
#include "core/search/symmetric/population.h"
#include "core/search/symmetric/region.h"
#include "core/search/symmetric/sample.h"

#include <string.h>

// How the edges are ranked.
struct survey {
    int in_quadrant;   // neighbours of each node
    int rounds, steps; // of the ascent
};

static const struct survey QUICK = {1, 2, 30}, USUAL = {2, 3, 30}, THOROUGH = {3, 8, 60};

// A phase that only prepares may take this much of the time, which leaves some to make use of it.
static const double PREPARATION_SHARE = 0.5;

// A first cycle so far above the bound may have the wrong overall shape.
static const double FAR_FROM_BOUND = 1.04;

// A pass over the graph, with trials or with a population.
struct pass {
    int trials, population;
    int largest; // graph that it takes whole; a larger one goes by regions
    int region;  // nodes
};

enum {
    NEAREST = 5,
    SKETCH_FROM = 2000, // nodes; with fewer, the first ranking takes only milliseconds
    TRIAL_WORK = 7000,  // trials times nodes, within these limits:
    MIN_TRIALS = 8,
    MAX_TRIALS = 70,
    POPULATION = 30,
    WIDE_POPULATION = 50, // for these sizes, which lose variety sooner:
    WIDE_FROM = 4000,
    LARGEST_BRED = 12000,
    MAX_POPULATION = 400,
    MAX_FAILURES = 4, // populations in a row that find nothing shorter, at effort best
};

// The share of a region's nodes, from its centre out, that need no other region.
static const double CORE_SHARE = 0.65;

struct hunt {
    const struct graph *graph;
    const struct search_options *options;
    struct arena arena;
    struct crew crew;
    struct random random;
    struct web web;
    struct ranking ranking;
    struct ring best;
    struct ring sketch; // only for the answer: its long edges would mislead the later stages
    int64_t bound;      // by 1-trees
    int64_t landmark;   // another bound, only for the answer
    bool hurried;       // such a phase ran out of its share of the time
};

static bool is_over(const struct hunt *hunt) {
    progress_tell(hunt->options, hunt->graph, hunt->best.length);
    return hunt->arena.failed || crew_is_spent(&hunt->crew) ||
           graph_is_proven(hunt->graph, hunt->best.length, hunt->bound);
}

static const int *given_cycle(const struct hunt *hunt, int index) {
    return hunt->options->tours + (size_t)index * hunt->graph->n;
}

static void start(struct hunt *hunt, int *cycle) {
    graph_first_cycle(hunt->graph, cycle);
    ring_set(&hunt->best, hunt->graph, cycle);
    for (int i = 0; i < hunt->options->tour_count; i++)
        if (graph_length(hunt->graph, given_cycle(hunt, i)) < hunt->best.length)
            ring_set(&hunt->best, hunt->graph, given_cycle(hunt, i));
    if (meter_add(&hunt->crew.shops->meter, 0))
        return;
    if (hunt->options->bound)
        hunt->landmark = landmark_bound(hunt->graph, &hunt->crew.shops->meter, &hunt->arena);
    web_open(&hunt->web, hunt->graph, &hunt->crew.shops->meter, &hunt->arena);
    hunt->ranking = ranking_new(hunt->graph, hunt->graph->n, &hunt->arena);
    for (int i = 0; i < hunt->options->tour_count && !is_over(hunt); i++)
        web_add_cycle(&hunt->web, given_cycle(hunt, i));
}

// A fair cycle from the nearest neighbours alone, in case the time ends before the ascent does.
static void sketch(struct hunt *hunt) {
    if (hunt->graph->n < SKETCH_FROM || is_over(hunt))
        return;
    web_add_neighbours(&hunt->web, NEAREST, 0);
    if (!is_over(hunt))
        rank_by_cost(&hunt->web, &hunt->ranking);
    if (!is_over(hunt))
        hunt->sketch = ring_new(hunt->graph->n, &hunt->arena);
    if (is_over(hunt))
        return;
    ring_set(&hunt->sketch, hunt->graph, hunt->best.order);
    workshop_begin(hunt->crew.shops, &hunt->ranking, false, &hunt->sketch);
}

static void rank(struct hunt *hunt, struct survey survey) {
    struct web *web = &hunt->web;
    if (is_over(hunt))
        return;
    web_add_cycle(web, hunt->best.order);
    web_add_neighbours(web, NEAREST, survey.in_quadrant);
    if (is_over(hunt))
        return;
    const struct budget share = budget_share(hunt->options->budget, PREPARATION_SHARE);
    struct meter meter = {.budget = &share};
    web->meter = &meter;
    const int64_t bound = ascend_prices(web, survey.rounds, survey.steps);
    web->meter = &hunt->crew.shops->meter;
    hunt->bound = MAX(hunt->bound, bound);
    hunt->hurried |= meter.spent;
    if (!is_over(hunt))
        rank_edges(web, &hunt->ranking);
}

// Writes a cycle of the groups. Returns false if there is none, or no time to use it.
static bool search_groups(struct hunt *hunt, const struct twins *twins, int *groups,
                          struct arena *arena) {
    const struct graph leaders = twins_graph(twins, hunt->graph, hunt->web.meter, arena);
    if (arena->failed || is_over(hunt))
        return false;
    const struct budget share = budget_share(hunt->options->budget, PREPARATION_SHARE);
    const struct search_options options = {
        .effort = hunt->options->effort == EFFORT_FAST ? EFFORT_FAST : EFFORT_STANDARD,
        .seed = hunt->options->seed,
        .budget = &share,
        .pool = hunt->options->pool};
    struct search_result result = {0};
    arena->failed = !symmetric_search(&leaders, &options, groups, &result, &(struct error){0});
    hunt->hurried |= result.cut_short;
    return !arena->failed;
}

// Solves a smaller problem first: that of the huddles, or of a sample.
static void try_coarser(struct hunt *hunt, bool sampled) {
    if (is_over(hunt))
        return;
    const struct graph *graph = hunt->graph;
    struct arena arena = {0};
    const struct twins twins = sampled ? sample_draw(graph, &arena)
                                       : find_huddles(&hunt->web, hunt->bound / graph->n, &arena);
    int *groups = ARENA_NEW(&arena, int, twins.count), *cycle = ARENA_NEW(&arena, int, graph->n);
    bool made = !arena.failed && twins.count > 0 && search_groups(hunt, &twins, groups, &arena);
    if (made && sampled)
        made = sample_expand(&twins, graph, groups, cycle, hunt->web.meter, &arena);
    else if (made)
        twins_expand(&twins, groups, cycle);
    if (made)
        workshop_merge(hunt->crew.shops, &hunt->ranking, cycle, &hunt->random, &hunt->best);
    hunt->arena.failed |= arena.failed;
    arena_free(&arena);
}

static void search_whole(struct hunt *hunt, const struct ranking *ranking, struct pass pass,
                         int64_t bound, struct ring *ring) {
    run_trials(hunt->crew.shops, ranking, pass.trials, bound, &hunt->random, ring);
    if (pass.population > 0)
        hunt->arena.failed |= !breed_population(&hunt->crew, ranking, pass.population,
                                                random_bits(&hunt->random), ring);
}

// Searches regions until every node has been near the centre of one.
static void search_regions(struct hunt *hunt, struct pass pass) {
    const int n = hunt->graph->n, first = random_below(&hunt->random, n);
    struct arena arena = {0};
    struct region region;
    region_open(&region, &hunt->ranking, pass.region, &arena);
    bool *covered = ARENA_NEW(&arena, bool, n);
    hunt->arena.failed |= arena.failed;
    for (int i = 0; i < n && !is_over(hunt); i++) {
        const int centre = (first + i) % n;
        if (covered[centre] || !region_cut(&region, centre, hunt->best.order))
            continue;
        for (int k = 0; k < MIN(region.graph.n, CORE_SHARE * pass.region); k++)
            covered[region.members[k]] = true;
        const int64_t before = region.ring.length;
        search_whole(hunt, &region.ranking, pass, 0, &region.ring);
        if (region.ring.length < before)
            region_paste(&region, hunt->best.order);
        hunt->best.length -= before - region.ring.length;
        meter_add(&hunt->crew.shops->meter, n);
    }
    ring_set(&hunt->best, hunt->graph, hunt->best.order);
    arena_free(&arena);
}

// Returns whether it found a shorter cycle.
static bool improve(struct hunt *hunt, struct pass pass) {
    const int64_t before = hunt->best.length;
    if (is_over(hunt))
        return false;
    if (hunt->graph->sites && hunt->graph->n > pass.largest)
        search_regions(hunt, pass);
    else
        search_whole(hunt, &hunt->ranking, pass, hunt->bound, &hunt->best);
    return hunt->best.length < before;
}

static void run(struct hunt *hunt) {
    const struct search_options *options = hunt->options;
    struct workshop *shop = hunt->crew.shops;
    sketch(hunt);
    rank(hunt, options->effort == EFFORT_FAST ? QUICK : USUAL);
    if (!is_over(hunt))
        workshop_begin(shop, &hunt->ranking, true, &hunt->best);
    for (int i = 0; i < options->tour_count && !is_over(hunt); i++)
        workshop_merge(shop, &hunt->ranking, given_cycle(hunt, i), &hunt->random, &hunt->best);
    try_coarser(hunt, false);
    if (hunt->graph->sites && hunt->best.length > FAR_FROM_BOUND * hunt->bound)
        try_coarser(hunt, true);

    const int trials = MAX(MIN_TRIALS, MIN(TRIAL_WORK / hunt->graph->n, MAX_TRIALS));
    improve(hunt, (struct pass){.trials = trials, .largest = 2000, .region = 1000});
    const bool wide = hunt->graph->n >= WIDE_FROM && hunt->graph->n <= LARGEST_BRED;
    if (options->effort != EFFORT_FAST)
        improve(hunt, (struct pass){.population = wide ? WIDE_POPULATION : POPULATION,
                                    .largest = LARGEST_BRED,
                                    .region = 3000});

    if (options->bound || options->effort == EFFORT_BEST)
        rank(hunt, THOROUGH);
    int size = POPULATION;
    for (int failures = 0; options->effort == EFFORT_BEST && failures < MAX_FAILURES;) {
        size = MIN(2 * size, MAX_POPULATION);
        const struct pass pass = {.population = size, .largest = 6000, .region = 3000};
        failures = improve(hunt, pass) ? 0 : failures + 1;
    }
}

bool symmetric_search(const struct graph *graph, const struct search_options *options, int *cycle,
                      struct search_result *result, struct error *error) {
    struct hunt hunt = {
        .graph = graph, .options = options, .random = random_stream(options->seed, 0)};
    hunt.crew = crew_new(options->effort == EFFORT_FAST ? NULL : options->pool, graph->n,
                         options->budget, &hunt.arena);
    hunt.best = ring_new(graph->n, &hunt.arena);
    if (!hunt.arena.failed) {
        start(&hunt, cycle);
        run(&hunt);
    }
    bool ok = !hunt.arena.failed || error_no_memory(error);
    if (ok) {
        const bool sketched = hunt.sketch.order && hunt.sketch.length < hunt.best.length;
        memcpy(cycle, sketched ? hunt.sketch.order : hunt.best.order, graph->n * sizeof *cycle);
        *result = (struct search_result){graph_lower_bound(graph, MAX(hunt.bound, hunt.landmark)),
                                         hunt.hurried || crew_is_spent(&hunt.crew)};
    }
    arena_free(&hunt.arena);
    return ok;
}
