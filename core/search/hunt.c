#include "core/search/hunt.h"

#include "core/base/macros.h"
#include "core/search/asymmetric/asymmetric.h"
#include "core/search/exact.h"
#include "core/search/first_cycle.h"
#include "core/search/symmetric/symmetric.h"

#include <string.h>

enum {
    FEW_NODES = 300, // for which any population is quick
    MAX_POPULATION = 400,
    MAX_FAILURES = 4, // populations in a row that find nothing shorter
};

bool hunt_is_over(const struct hunt *hunt) {
    _Atomic double *shortest = hunt->options->shortest;
    if (shortest)
        *shortest = fmin(*shortest, graph_lower_bound(hunt->graph, hunt->best.length));
    return hunt->arena.failed || crew_is_spent(&hunt->crew) || hunt->settled ||
           graph_is_proven(hunt->graph, hunt->best.length, hunt->bound);
}

void hunt_offer(struct hunt *hunt, const int *cycle) {
    if (graph_length(hunt->graph, cycle) <= hunt->best.length)
        ring_set(&hunt->best, hunt->graph, cycle);
}

bool hunt_simpler(struct hunt *hunt, const struct graph *simpler, enum effort effort, double share,
                  int *cycle) {
    if (hunt_is_over(hunt))
        return false;
    const struct budget budget = budget_share(hunt->options->budget, share);
    const struct search_options options = {.effort = effort,
                                           .seed = random_bits(&hunt->random),
                                           .budget = &budget,
                                           .pool = hunt->options->pool};
    struct search_result result = {0};
    hunt->arena.failed = !hunt_graph(simpler, &options, cycle, &result, &(struct error){0});
    hunt->hurried |= result.cut_short;
    hunt->meter->spent = budget_spent(hunt->options->budget);
    return !hunt->arena.failed;
}

struct budget hunt_time_to_breed(const struct hunt *hunt, double times_as_long) {
    const double share = hunt->graph->n < FEW_NODES ? 1 : 1 / (1 + times_as_long / hunt->crew.size);
    return budget_share(hunt->options->budget, share);
}

void hunt_to_the_end(struct hunt *hunt, int size, void (*breed)(void *context, int size),
                     void *context) {
    for (int failures = 0; failures < MAX_FAILURES && !hunt_is_over(hunt);) {
        const int64_t before = hunt->best.length;
        size = MIN(2 * size, MAX_POPULATION);
        breed(context, size);
        failures = hunt->best.length < before ? 0 : failures + 1;
    }
}

static void run(struct hunt *hunt, int *scratch) {
    hunt->meter = &hunt->crew.hands->meter;
    plain_cycle(hunt->graph, scratch);
    hunt_offer(hunt, scratch);
    for (int i = 0; i < hunt->options->tour_count; i++)
        hunt_offer(hunt, hunt_given(hunt, i));
    if (!meter_add(hunt->meter, 0))
        (hunt->graph->symmetric ? symmetric_stages : asymmetric_stages)(hunt);
}

bool hunt_graph(const struct graph *graph, const struct search_options *options, int *cycle,
                struct search_result *result, struct error *error) {
    if (graph->n <= EXACT_MAX_NODES) {
        if (!exact_cycle(graph, cycle))
            return error_no_memory(error);
        *result =
            (struct search_result){graph_lower_bound(graph, graph_length(graph, cycle)), false};
        return true;
    }
    struct hunt hunt = {.graph = graph,
                        .options = options,
                        .random = random_stream(options->seed, 0),
                        .bound = NO_BOUND};
    hunt.crew = crew_new(options->pool, options->budget, &hunt.arena);
    hunt.best = ring_new(graph->n, &hunt.arena);
    if (!hunt.arena.failed)
        run(&hunt, cycle);
    const bool ok = !hunt.arena.failed || error_no_memory(error);
    if (ok) {
        memcpy(cycle, hunt.best.order, graph->n * sizeof *cycle);
        *result = (struct search_result){graph_lower_bound(graph, hunt.bound),
                                         hunt.hurried || crew_is_spent(&hunt.crew)};
    }
    arena_free(&hunt.arena);
    return ok;
}
