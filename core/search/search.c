#include "core/search/search.h"

#include "core/problem/tour.h"
#include "core/search/exact.h"
#include "core/search/first_cycle.h"
#include "core/search/hunt.h"
#include "core/search/obstacles.h"
#include "core/search/sparse.h"

#include <string.h>

struct attempt {
    const struct instance *instance;
    const struct search_options *options;
    int *tour;
    double length; // of `tour`; INFINITY until there is one without forbidden legs
    struct search_result result;
    bool too_coarse;
};

static bool is_large_matrix(const struct graph *graph) {
    return graph->metric == METRIC_MATRIX && graph->n > EXACT_MAX_NODES;
}

// The graph's costs are rounded, so only the instance can say which of two tours is shorter.
static void offer(struct attempt *attempt, const int *tour) {
    double length = tour_length(attempt->instance, tour);
    if (length < attempt->length || isinf(attempt->length)) {
        memcpy(attempt->tour, tour, attempt->instance->n * sizeof *tour);
        attempt->length = length;
    }
}

// The given tours, and the best so far.
static bool search_from_tours(struct attempt *attempt, const struct graph *graph, int *cycle,
                              struct arena *arena, struct error *error) {
    size_t stops = attempt->instance->n, nodes = graph->n;
    struct search_options options = *attempt->options;
    int *cycles = ARENA_NEW(arena, int, (options.tour_count + 1) * nodes);
    if (!cycles)
        return error_no_memory(error);
    for (int i = 0; i < options.tour_count; i++)
        graph_cycle_of_tour(graph, options.tours + i * stops, cycles + i * nodes);
    if (!isinf(attempt->length))
        graph_cycle_of_tour(graph, attempt->tour, cycles + options.tour_count++ * nodes);
    options.tours = cycles;

    struct search_result result = {0};
    if (!(is_large_matrix(graph) ? sparse_search : hunt_graph)(graph, &options, cycle, &result,
                                                               error))
        return false;
    attempt->result.lower_bound = fmax(attempt->result.lower_bound, result.lower_bound);
    attempt->result.cut_short = result.cut_short;
    return true;
}

// A given tour may have a one-way fixed leg the wrong way round, which its cycle has not.
static void offer_given(struct attempt *attempt, const struct graph *graph, int *tour) {
    const struct instance *instance = attempt->instance;
    for (int i = 0;
         i < attempt->options->tour_count && (graph->symmetric || !instance->fixed_count); i++) {
        memcpy(tour, attempt->options->tours + (size_t)i * instance->n, instance->n * sizeof *tour);
        tour_orient(instance, tour);
        offer(attempt, tour);
    }
}

static bool search_built(struct attempt *attempt, const struct graph *graph, struct arena *arena,
                         struct error *error) {
    int *cycle = ARENA_NEW(arena, int, graph->n), *reserve = ARENA_NEW(arena, int, graph->n);
    int *tour = ARENA_NEW(arena, int, attempt->instance->n);
    if (arena->failed)
        return error_no_memory(error);

    // The search reads a matrix many times before it has a fair tour, so one stands by.
    const bool reserved = is_large_matrix(graph);
    if (reserved)
        nearest_cycle(graph, reserve);
    attempt->result.cut_short = reserved && !graph->matrix;
    if (!attempt->result.cut_short) {
        if (!obstacles_check(graph, attempt->options->budget, error) ||
            !search_from_tours(attempt, graph, cycle, arena, error))
            return false;
        graph_tour_of_cycle(graph, cycle, tour);
        offer(attempt, tour);
    }
    if (reserved && attempt->result.cut_short) {
        graph_tour_of_cycle(graph, reserve, tour);
        offer(attempt, tour);
    }
    offer_given(attempt, graph, tour);
    return true;
}

static bool search_once(struct attempt *attempt, struct error *error) {
    struct arena arena = {0};
    struct graph graph;
    bool ok = graph_build(&graph, attempt->instance, attempt->length, attempt->options->budget,
                          &arena, error) &&
              search_built(attempt, &graph, &arena, error);
    attempt->too_coarse = ok && graph_too_coarse(&graph, attempt->length);
    arena_free(&arena);
    return ok;
}

static bool fail_forbidden(const struct attempt *attempt, struct error *error) {
    const int *tour = attempt->tour;
    int n = attempt->instance->n, place = 0;
    while (place < n - 1 && !isinf(instance_cost(attempt->instance, tour[place], tour[place + 1])))
        place++;
    bool proven = isinf(attempt->result.lower_bound);
    if (!proven && attempt->result.cut_short)
        return error_set(error, ERROR_TIME,
                         "the time limit passed before a tour without forbidden legs was found");
    error_set(error, ERROR_INFEASIBLE, "%s: the best order takes the one from stop %d to stop %d",
              proven ? "no tour exists (proven) without a forbidden leg"
                     : "no tour without a forbidden leg was found, though one may exist",
              tour[place], tour[(place + 1) % n]);
    error->stop = tour[place];
    return false;
}

bool search(const struct instance *instance, const struct search_options *options, int *tour,
            struct search_result *result, struct error *error) {
    struct attempt attempt = {.instance = instance, .options = options, .length = INFINITY};
    attempt.tour = tour;
    do {
        if (!search_once(&attempt, error))
            return false;
        attempt.result.cut_short |= attempt.too_coarse && budget_spent(options->budget);
    } while (attempt.too_coarse && !attempt.result.cut_short);
    if (isinf(attempt.length))
        return fail_forbidden(&attempt, error);
    *result = attempt.result;
    result->lower_bound = fmin(result->lower_bound, attempt.length);
    return true;
}
