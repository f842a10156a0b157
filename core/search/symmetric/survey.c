#include "core/search/symmetric/survey.h"

#include "core/base/macros.h"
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

// If an ascent has left the bound far below a good cycle, its steps were too small. That happens
// where most edges of the tree cost next to nothing, as with costs of 0 and 1.
static double least_scale(const struct hunt *hunt) {
    const int64_t gap = hunt->best.length - hunt->bound;
    const bool far = hunt->bound != NO_BOUND && gap > 0.15 * hunt->best.length;
    return far ? 2.0 * gap / hunt->graph->n : 0;
}

static void ascend_in_time(struct hunt *hunt, struct web *web, struct plan plan) {
    const struct budget share = budget_share(hunt->options->budget, PREPARATION_SHARE);
    struct meter meter = {.budget = &share};
    web->meter = &meter;
    const int64_t bound = ascend_prices(web, plan.rounds, plan.steps, least_scale(hunt));
    web->meter = hunt->meter;
    hunt->bound = MAX(hunt->bound, bound);
    hunt->hurried |= meter.spent;
}

void survey_edges(struct hunt *hunt, struct web *web, enum survey survey, struct ranking *ranking) {
    const struct graph *graph = hunt->graph;
    const struct budget until_hasty = budget_share(hunt->options->budget, HASTY_FROM);
    const struct budget until_no_ascent = budget_share(hunt->options->budget, NO_ASCENT_FROM);
    memset(web->nearby.price, 0, graph->n * sizeof *web->nearby.price);
    web_add_neighbours(web, graph->sites ? NEAREST : NEAREST + 4 * PLANS[survey].in_quadrant);
    const bool hasty = budget_spent(&until_hasty);
    hunt->hurried |= hasty;
    if (hasty && budget_spent(&until_no_ascent)) {
        if (!hunt_is_over(hunt))
            rank_by_cost(web, ranking);
        return;
    }

    const struct plan plan = PLANS[hasty ? SURVEY_HASTY : survey];
    if (graph->sites)
        web_add_quadrants(web, plan.in_quadrant);
    web_add_cycle(web, hunt->best.order);
    if (!hunt_is_over(hunt))
        ascend_in_time(hunt, web, plan);
    if (!hunt_is_over(hunt))
        rank_edges(web, ranking);
}
