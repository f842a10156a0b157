#include "core/search/symmetric/symmetric.h"

#include "core/base/macros.h"
#include "core/search/first_cycle.h"
#include "core/search/progress.h"
#include "core/search/symmetric/greedy.h"
#include "core/search/symmetric/huddles.h"
#include "core/search/symmetric/landmarks.h"
#include "core/search/symmetric/population.h"
#include "core/search/symmetric/region.h"
#include "core/search/symmetric/sample.h"
#include "core/search/symmetric/survey.h"

#include <string.h>

// A first cycle so far above the bound may have the wrong overall shape.
static const double FAR_FROM_BOUND = 1.04;

// The share by which the landmarks' bound falls short where it is exact.
static const double ROUNDING = 1e-7;

// A pass over the graph, with trials or with a population.
struct pass {
    int trials, population;
    int largest; // graph that it takes whole; a larger one goes by regions
    int region;  // nodes
};

enum {
    TRIAL_WORK = 7000, // trials times nodes, within these limits:
    MIN_TRIALS = 10,
    MAX_TRIALS = 70,
    LARGEST_TRIED = 2000, // nodes; a larger graph has its trials in regions,
    REGION_TRIALS = 3,    // which overlap, so that a node still takes part in about MIN_TRIALS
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
    int64_t bound;    // by 1-trees, or NO_BOUND
    int64_t landmark; // another bound
    bool settled;     // the best cycle is as short as that, but for rounding
    bool hurried;     // a stage that prepares did not have all the time that it wanted
};

static bool is_over(const struct hunt *hunt) {
    progress_tell(hunt->options, hunt->graph, hunt->best.length);
    return hunt->arena.failed || crew_is_spent(&hunt->crew) || hunt->settled ||
           graph_is_proven(hunt->graph, hunt->best.length, hunt->bound);
}

static const int *given_cycle(const struct hunt *hunt, int index) {
    return hunt->options->tours + (size_t)index * hunt->graph->n;
}

static void find_landmarks(struct hunt *hunt) {
    if (hunt->landmark == 0)
        hunt->landmark = landmark_bound(hunt->graph, &hunt->crew.shops->meter, &hunt->arena);
}

static bool is_far_from_bound(const struct hunt *hunt) {
    return hunt->best.length > FAR_FROM_BOUND * hunt->bound;
}

static void start(struct hunt *hunt, int *cycle) {
    plain_cycle(hunt->graph, cycle);
    ring_set(&hunt->best, hunt->graph, cycle);
    for (int i = 0; i < hunt->options->tour_count; i++)
        if (graph_length(hunt->graph, given_cycle(hunt, i)) < hunt->best.length)
            ring_set(&hunt->best, hunt->graph, given_cycle(hunt, i));
    if (meter_add(&hunt->crew.shops->meter, 0))
        return;
    if (hunt->options->bound)
        find_landmarks(hunt);
    web_open(&hunt->web, hunt->graph, &hunt->crew.shops->meter, &hunt->arena);
    hunt->ranking = ranking_new(hunt->graph, hunt->graph->n, &hunt->arena);
    for (int i = 0; i < hunt->options->tour_count && !is_over(hunt); i++)
        web_add_cycle(&hunt->web, given_cycle(hunt, i));
}

static void rank(struct hunt *hunt, enum survey survey) {
    if (is_over(hunt))
        return;
    const struct findings findings =
        survey_edges(&hunt->web, survey, &hunt->best, hunt->bound, &hunt->ranking);
    hunt->bound = MAX(hunt->bound, findings.bound);
    hunt->hurried |= findings.hurried;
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

// Good cycles from several sides, merged into one. `cycle` is scratch.
static void begin(struct hunt *hunt, int *cycle) {
    const struct graph *graph = hunt->graph;
    struct workshop *shop = hunt->crew.shops;
    if (is_over(hunt))
        return;
    greedy_cycle(&hunt->web, &hunt->ranking, cycle);
    if (!hunt->arena.failed)
        workshop_begin(shop, &hunt->ranking, cycle, &hunt->best);
    for (int i = 0; i < hunt->options->tour_count && !is_over(hunt); i++)
        workshop_merge(shop, &hunt->ranking, given_cycle(hunt, i), &hunt->random, &hunt->best);
    if (!is_over(hunt) && !hunt->hurried && is_far_from_bound(hunt)) { // as on a straight line
        find_landmarks(hunt);
        hunt->settled = hunt->best.length - hunt->landmark <= ROUNDING * hunt->landmark;
    }
    try_coarser(hunt, false);
    // Regions cannot mend the overall shape.
    if (graph->sites && (graph->n > LARGEST_TRIED || is_far_from_bound(hunt)))
        try_coarser(hunt, true);
}

static int trials_for(const struct graph *graph) {
    if (graph->sites && graph->n > LARGEST_TRIED)
        return REGION_TRIALS;
    return MAX(MIN_TRIALS, MIN(TRIAL_WORK / graph->n, MAX_TRIALS));
}

static void run(struct hunt *hunt, int *cycle) {
    const struct search_options *options = hunt->options;
    start(hunt, cycle);
    rank(hunt, options->effort == EFFORT_FAST ? SURVEY_QUICK : SURVEY_USUAL);
    begin(hunt, cycle);
    improve(hunt, (struct pass){
                      .trials = trials_for(hunt->graph), .largest = LARGEST_TRIED, .region = 600});
    const bool wide = hunt->graph->n >= WIDE_FROM && hunt->graph->n <= LARGEST_BRED;
    if (options->effort != EFFORT_FAST)
        improve(hunt, (struct pass){.population = wide ? WIDE_POPULATION : POPULATION,
                                    .largest = LARGEST_BRED,
                                    .region = 3000});

    if (options->bound || options->effort == EFFORT_BEST)
        rank(hunt, SURVEY_THOROUGH);
    int size = POPULATION;
    for (int failures = 0; options->effort == EFFORT_BEST && failures < MAX_FAILURES;) {
        size = MIN(2 * size, MAX_POPULATION);
        const struct pass pass = {.population = size, .largest = 6000, .region = 3000};
        failures = improve(hunt, pass) ? 0 : failures + 1;
    }
}

bool symmetric_search(const struct graph *graph, const struct search_options *options, int *cycle,
                      struct search_result *result, struct error *error) {
    struct hunt hunt = {.graph = graph,
                        .options = options,
                        .bound = NO_BOUND,
                        .random = random_stream(options->seed, 0)};
    hunt.crew = crew_new(options->effort == EFFORT_FAST ? NULL : options->pool, graph->n,
                         options->budget, &hunt.arena);
    hunt.best = ring_new(graph->n, &hunt.arena);
    if (!hunt.arena.failed)
        run(&hunt, cycle);
    bool ok = !hunt.arena.failed || error_no_memory(error);
    if (ok) {
        memcpy(cycle, hunt.best.order, graph->n * sizeof *cycle);
        *result = (struct search_result){graph_lower_bound(graph, MAX(hunt.bound, hunt.landmark)),
                                         hunt.hurried || crew_is_spent(&hunt.crew)};
    }
    arena_free(&hunt.arena);
    return ok;
}
