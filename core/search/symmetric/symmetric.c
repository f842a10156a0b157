#include "core/search/symmetric/symmetric.h"

#include "core/base/macros.h"
#include "core/search/symmetric/breed.h"
#include "core/search/symmetric/huddles.h"
#include "core/search/symmetric/landmarks.h"
#include "core/search/symmetric/region.h"
#include "core/search/symmetric/sample.h"
#include "core/search/symmetric/survey.h"

// A first cycle so far above the bound may have the wrong overall shape.
static const double FAR_FROM_BOUND = 1.04;

// The share by which the landmarks' bound falls short where it is exact.
static const double ROUNDING = 1e-7;

// The share of a region's nodes, from its centre out, that need no other region.
static const double CORE_SHARE = 0.65;

// A graph of points with more nodes than LARGEST goes through a stage in regions.
enum {
    TRIAL_WORK = 7000, // trials times nodes, within these limits:
    MIN_TRIALS = 10,
    MAX_TRIALS = 70,
    LARGEST_TRIED = 2000,
    TRIED_REGION = 600,
    REGION_TRIALS = 3, // regions overlap, so a node still takes part in nearly MIN_TRIALS

    POPULATION = 30,
    WIDE_POPULATION = 50, // from this size to LARGEST_BRED, where variety is lost sooner:
    WIDE_FROM = 4000,
    LARGEST_BRED = 12000,
    LARGEST_BRED_AGAIN = 6000,
    BRED_REGION = 3000,

    // For when a population would not converge in time
    STOPGAP_TRIALS = 30,
    STOPGAP_POPULATION = 12,
    STOPGAP_REGION = 1000,
};

// A pass over the graph, with trials or with a population.
struct pass {
    int trials, population;
    int region; // nodes, or 0 to take the graph whole
};

struct stages {
    struct hunt *hunt;
    struct workshop *shops; // [slot of the crew]
    struct web web;
    struct ranking ranking;
    int64_t landmark; // a bound that the stages do not go by
};

static void find_landmarks(struct stages *s) {
    if (s->landmark == 0)
        s->landmark = landmark_bound(s->hunt->graph, s->hunt->meter, &s->hunt->arena);
}

static void open_stages(struct stages *s) {
    struct hunt *hunt = s->hunt;
    const int n = hunt->graph->n;
    const int threads = hunt->options->effort == EFFORT_FAST ? 1 : hunt->crew.size;
    if (hunt->options->bound)
        find_landmarks(s);
    const int largest_bred = hunt->graph->sites ? MIN(n, LARGEST_BRED) : n; // all that others do
    s->shops = ARENA_NEW(&hunt->arena, struct workshop, threads);
    for (int slot = 0; s->shops && slot < threads; slot++)
        s->shops[slot] =
            workshop_new(slot == 0 ? n : largest_bred, &hunt->crew.hands[slot].meter, &hunt->arena);
    s->ranking = ranking_new(hunt->graph, n, &hunt->arena);
    web_open(&s->web, hunt->graph, hunt->meter, &hunt->arena);
    for (int i = 0; i < hunt->options->tour_count && !hunt_is_over(hunt); i++)
        web_add_cycle(&s->web, hunt_given(hunt, i));
}

static void rank(struct stages *s, enum survey survey) {
    if (!hunt_is_over(s->hunt))
        survey_edges(s->hunt, &s->web, survey, &s->ranking);
}

static void merge(struct stages *s, const int *cycle) {
    workshop_merge(s->shops, &s->ranking, cycle, &s->hunt->random, &s->hunt->best);
}

// Solves a smaller problem first: that of the huddles, or of a sample.
static void try_coarser(struct stages *s, bool sampled) {
    struct hunt *hunt = s->hunt;
    const struct graph *graph = hunt->graph;
    if (hunt_is_over(hunt))
        return;
    struct arena arena = {0};
    const struct twins twins = sampled ? sample_draw(graph, &arena)
                                       : find_huddles(&s->web, hunt->bound / graph->n, &arena);
    if (twins.count > 0 && !arena.failed) {
        const struct graph leaders = twins_graph(&twins, graph, hunt->meter, &arena);
        const enum effort effort =
            hunt->options->effort == EFFORT_FAST ? EFFORT_FAST : EFFORT_STANDARD;
        int *groups = ARENA_NEW(&arena, int, twins.count),
            *cycle = ARENA_NEW(&arena, int, graph->n);
        bool made =
            !arena.failed && hunt_simpler(hunt, &leaders, effort, PREPARATION_SHARE, groups);
        if (made && sampled)
            made = sample_expand(&twins, graph, groups, cycle, hunt->meter, &arena);
        else if (made)
            twins_expand(&twins, groups, cycle);
        if (made)
            merge(s, cycle);
    }
    hunt->arena.failed |= arena.failed;
    arena_free(&arena);
}

static bool is_far_from_bound(const struct hunt *hunt) {
    return hunt->best.length > FAR_FROM_BOUND * hunt->bound;
}

static int region_for(const struct graph *graph, int largest, int region) {
    return graph->sites && graph->n > largest ? region : 0;
}

// Good cycles from several sides, merged into one.
static void begin(struct stages *s) {
    struct hunt *hunt = s->hunt;
    const struct graph *graph = hunt->graph;
    if (!hunt_is_over(hunt))
        workshop_begin(s->shops, &s->web, &s->ranking, &hunt->best);
    for (int i = 0; i < hunt->options->tour_count && !hunt_is_over(hunt); i++)
        merge(s, hunt_given(hunt, i));
    if (!hunt_is_over(hunt) && !hunt->hurried && is_far_from_bound(hunt)) { // as on a straight line
        find_landmarks(s);
        hunt->settled = hunt->best.length - s->landmark <= ROUNDING * s->landmark;
    }
    try_coarser(s, false);
    // Regions cannot mend the overall shape.
    if (graph->sites && (graph->n > LARGEST_TRIED || is_far_from_bound(hunt)))
        try_coarser(s, true);
}

static void search_whole(struct stages *s, const struct ranking *ranking, struct pass pass,
                         int64_t bound, struct ring *ring) {
    struct hunt *hunt = s->hunt;
    run_trials(s->shops, ranking, pass.trials, bound, &hunt->random, ring);
    if (pass.population > 0)
        hunt->arena.failed |= !breed_symmetric(&hunt->crew, s->shops, ranking, pass.population,
                                               random_bits(&hunt->random), ring);
}

// Searches regions until every node has been near the centre of one.
static void search_regions(struct stages *s, struct pass pass) {
    struct hunt *hunt = s->hunt;
    const int n = hunt->graph->n, first = random_below(&hunt->random, n);
    struct arena arena = {0};
    struct region region;
    region_open(&region, &s->ranking, pass.region, &arena);
    bool *covered = ARENA_NEW(&arena, bool, n);
    hunt->arena.failed |= arena.failed;
    for (int i = 0; i < n && !hunt_is_over(hunt); i++) {
        const int centre = (first + i) % n;
        if (covered[centre] || !region_cut(&region, centre, hunt->best.order))
            continue;
        for (int k = 0; k < MIN(region.graph.n, CORE_SHARE * pass.region); k++)
            covered[region.members[k]] = true;
        const int64_t before = region.ring.length;
        search_whole(s, &region.ranking, pass, 0, &region.ring);
        if (region.ring.length < before)
            region_paste(&region, hunt->best.order);
        hunt->best.length -= before - region.ring.length;
        meter_add(hunt->meter, n);
    }
    ring_set(&hunt->best, hunt->graph, hunt->best.order);
    arena_free(&arena);
}

static void improve(struct stages *s, struct pass pass) {
    if (hunt_is_over(s->hunt))
        return;
    if (pass.region > 0)
        search_regions(s, pass);
    else
        search_whole(s, &s->ranking, pass, s->hunt->bound, &s->hunt->best);
}

static struct pass trials_for(const struct graph *graph) {
    const int region = region_for(graph, LARGEST_TRIED, TRIED_REGION);
    const int trials = MAX(MIN_TRIALS, MIN(TRIAL_WORK / graph->n, MAX_TRIALS));
    return (struct pass){.trials = region > 0 ? REGION_TRIALS : trials, .region = region};
}

static struct pass population_for(const struct graph *graph) {
    const bool wide = graph->n >= WIDE_FROM && graph->n <= LARGEST_BRED;
    return (struct pass){.population = wide ? WIDE_POPULATION : POPULATION,
                         .region = region_for(graph, LARGEST_BRED, BRED_REGION)};
}

// A population gains nothing until near its end. These passes gain less, but from the start.
static void fill_short_time(struct stages *s) {
    const int region = region_for(s->hunt->graph, LARGEST_TRIED, STOPGAP_REGION);
    s->hunt->hurried = true;
    improve(s, (struct pass){.trials = region > 0 ? MIN_TRIALS : STOPGAP_TRIALS, .region = region});
    if (region > 0)
        improve(s, (struct pass){.population = STOPGAP_POPULATION, .region = region});
}

static void breed_again(void *context, int size) {
    struct stages *s = context;
    const int region = region_for(s->hunt->graph, LARGEST_BRED_AGAIN, BRED_REGION);
    improve(s, (struct pass){.population = size, .region = region});
}

void symmetric_stages(struct hunt *hunt) {
    const enum effort effort = hunt->options->effort;
    struct stages s = {.hunt = hunt};
    const struct budget before_breeding =
        hunt_time_to_breed(hunt, hunt->graph->n < WIDE_FROM ? 3 : 9);
    open_stages(&s);
    rank(&s, effort == EFFORT_FAST ? SURVEY_QUICK : SURVEY_USUAL);
    begin(&s);
    improve(&s, trials_for(hunt->graph));
    if (effort != EFFORT_FAST && !hunt_is_over(hunt)) {
        if (budget_spent(&before_breeding))
            fill_short_time(&s);
        improve(&s, population_for(hunt->graph));
    }
    if (effort == EFFORT_BEST || hunt->options->bound)
        rank(&s, SURVEY_THOROUGH);
    if (effort == EFFORT_BEST)
        hunt_to_the_end(hunt, POPULATION, breed_again, &s);
    hunt->bound = MAX(hunt->bound, s.landmark);
}
