#include "core/search/symmetric/survey.h"

#include "core/search/symmetric/ascent.h"

#include <string.h>

static const struct plan {
    int in_quadrant;   // neighbours of each node
    int rounds, steps; // of the ascent
} PLANS[] = {[SURVEY_HASTY] = {1, 1, 15},
             [SURVEY_QUICK] = {1, 2, 30},
             [SURVEY_USUAL] = {2, 3, 30},
             [SURVEY_THOROUGH] = {3, 8, 60}};

enum { NEAREST = 5 };

// The nearest neighbours come first, and show how fast the work goes. If they take more than these
// shares of the time, the rest is better spent on a hasty ascent, or on none.
static const double HASTY_FROM = 1.0 / 40, NO_ASCENT_FROM = 1.0 / 8;

static bool can_go_on(const struct web *web) {
    return !web->arena->failed && !web->meter->spent;
}

// If an ascent has left the bound far below a good cycle, its steps were too small. That happens
// where most edges of the tree cost next to nothing, as with costs of 0 and 1.
static double least_scale(const struct ring *best, int64_t bound, int n) {
    return bound != NO_BOUND && bound < 0.85 * best->length ? 2.0 * (best->length - bound) / n : 0;
}

static struct findings ascend_in_time(struct web *web, struct plan plan, double scale) {
    struct meter *whole = web->meter;
    const struct budget share = budget_share(whole->budget, PREPARATION_SHARE);
    struct meter meter = {.budget = &share};
    web->meter = &meter;
    const int64_t bound = ascend_prices(web, plan.rounds, plan.steps, scale);
    web->meter = whole;
    return (struct findings){bound, meter.spent};
}

struct findings survey_edges(struct web *web, enum survey survey, const struct ring *best,
                             int64_t bound, struct ranking *ranking) {
    const struct graph *graph = web->graph;
    const struct budget until_hasty = budget_share(web->meter->budget, HASTY_FROM);
    const struct budget until_no_ascent = budget_share(web->meter->budget, NO_ASCENT_FROM);
    memset(web->nearby.price, 0, graph->n * sizeof *web->nearby.price);
    web_add_neighbours(web, graph->sites ? NEAREST : NEAREST + 4 * PLANS[survey].in_quadrant);
    if (budget_spent(&until_no_ascent)) {
        if (can_go_on(web))
            rank_by_cost(web, ranking);
        return (struct findings){.hurried = true};
    }

    const bool hasty = budget_spent(&until_hasty);
    const struct plan plan = PLANS[hasty ? SURVEY_HASTY : survey];
    if (graph->sites)
        web_add_quadrants(web, plan.in_quadrant);
    web_add_cycle(web, best->order);
    struct findings findings = can_go_on(web)
                                   ? ascend_in_time(web, plan, least_scale(best, bound, graph->n))
                                   : (struct findings){0};
    if (can_go_on(web))
        rank_edges(web, ranking);
    findings.hurried |= hasty;
    return findings;
}
