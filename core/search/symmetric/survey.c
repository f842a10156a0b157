#include "core/search/symmetric/survey.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "core/search/symmetric/ascent.h"

#include <string.h>

// The nearest neighbours come first, and show how fast the work goes. If they take more than a
// plan's `share` of the time, the rest is better spent after a lesser one.
static const struct plan {
    int in_quadrant;   // neighbours of each node
    int rounds, steps; // of the ascent
    double share;
} PLANS[] = {[SURVEY_BY_COST] = {0, 0, 0, 1},       [SURVEY_GLANCE] = {0, 0, 8, 1.0 / 3},
             [SURVEY_HASTY] = {1, 1, 15, 1.0 / 12}, [SURVEY_QUICK] = {1, 2, 30, 1.0 / 30},
             [SURVEY_USUAL] = {2, 3, 30, 1.0 / 50}, [SURVEY_THOROUGH] = {3, 8, 60, 1.0 / 50}};

enum { NEAREST = 5 };

// With this many seconds for each node, a slow start is only the thread having had to wait.
static const double AMPLE_TIME = 1e-3;

// Returns the survey that there is time for.
static enum survey add_nearest(struct hunt *hunt, struct web *web, enum survey wanted) {
    const struct graph *graph = hunt->graph;
    const struct budget *budget = hunt->options->budget;
    struct budget allowed[COUNT(PLANS)];
    for (int i = 0; i < COUNT(PLANS); i++)
        allowed[i] = budget_share(budget, PLANS[i].share);
    memset(web->nearby.price, 0, graph->n * sizeof *web->nearby.price);
    web_add_neighbours(web, graph->sites ? NEAREST : NEAREST + 4 * PLANS[wanted].in_quadrant);
    const bool ample = !budget || budget->deadline - clock_now() > AMPLE_TIME * graph->n;
    enum survey survey = wanted;
    while (!ample && survey > SURVEY_BY_COST && budget_spent(&allowed[survey]))
        survey--;
    hunt->hurried |= survey != wanted;
    return survey;
}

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
    const struct plan plan = PLANS[add_nearest(hunt, web, survey)];
    if (plan.steps == 0) {
        if (!hunt_is_over(hunt))
            rank_by_cost(web, ranking);
        return;
    }
    if (hunt->graph->sites)
        web_add_quadrants(web, plan.in_quadrant);
    web_add_cycle(web, hunt->best.order);
    if (hunt_is_over(hunt))
        return;
    if (plan.rounds > 0)
        ascend_in_time(hunt, web, plan);
    else
        nudge_prices(web, plan.steps);
    if (!hunt_is_over(hunt))
        rank_edges(web, ranking);
}
