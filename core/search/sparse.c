#include "core/search/sparse.h"

#include "core/base/macros.h"
#include "core/search/asymmetric/assignment.h"
#include "core/search/first_cycle.h"
#include "core/search/hunt.h"
#include "core/search/passage.h"

#include <string.h>

// Work for each node: on a first look, and after the search has failed.
enum { GLANCE = 5000, RESCUE = 300000, RESCUE_AT_BEST = 3000000 };

struct rescue {
    const struct graph *graph;
    struct search_options options;
    struct meter meter;
    struct random random;
    int *starts; // the given cycles, and room for three more
    bool hopeless;
};

static int64_t leg_after(const struct graph *graph, const int *cycle, int place) {
    return graph_cost(graph, cycle[place], cycle[(place + 1) % graph->n]);
}

// The cost from which legs had better be avoided altogether, or 0: those that are forbidden, or the
// cycle's dearest if one of them outweighs all of its cheap legs.
static int64_t barrier_of(const struct graph *graph, const int *cycle) {
    int64_t dearest = 0, cheap = 0;
    for (int i = 0; i < graph->n; i++)
        dearest = MAX(dearest, leg_after(graph, cycle, i));
    if (dearest >= graph->forbidden)
        return graph->forbidden;
    for (int i = 0; i < graph->n; i++)
        cheap += leg_after(graph, cycle, i) < dearest / 2 ? leg_after(graph, cycle, i) : 0;
    return dearest > cheap ? dearest / 2 : 0;
}

// A cycle that is found joins the starts.
static enum passage look(struct rescue *rescue, const int *guess, int64_t barrier, int64_t work) {
    const struct graph *graph = rescue->graph;
    int *cycle = rescue->starts + (size_t)rescue->options.tour_count * graph->n;
    memcpy(cycle, guess, graph->n * sizeof *cycle);
    enum passage passage = passage_find(graph, barrier, rescue->meter.work + work * graph->n,
                                        &rescue->random, &rescue->meter, cycle);
    rescue->options.tour_count += passage == PASSAGE_FOUND;
    rescue->hopeless |= passage == PASSAGE_NONE && barrier == graph->forbidden;
    return passage;
}

// Whether the nodes cannot even be given successors of their own, as when all legs run between two
// groups of unequal size.
static bool lacks_assignment(struct rescue *rescue, struct arena *arena) {
    struct assigner *assigner = assigner_new(rescue->graph, &rescue->meter, arena);
    struct assignment assignment = assignment_new(rescue->graph->n, arena);
    if (!arena->failed)
        assigner_solve(assigner, &assignment);
    return assignment.bound >= rescue->graph->forbidden;
}

static bool run(struct rescue *rescue, int *cycle, struct search_result *result,
                struct arena *arena, struct error *error) {
    const struct graph *graph = rescue->graph;
    plain_cycle(graph, cycle);
    if (graph->forbidden <= GRAPH_MAX_LENGTH &&
        look(rescue, cycle, graph->forbidden, GLANCE) == PASSAGE_NO_MEMORY)
        return error_no_memory(error);
    if (rescue->hopeless) // the search only has to show where the trouble lies
        rescue->options.effort = EFFORT_FAST;
    if (!hunt_graph(graph, &rescue->options, cycle, result, error))
        return false;

    int64_t barrier = barrier_of(graph, cycle);
    double avoided = graph_lower_bound(graph, graph_length(graph, cycle) - barrier);
    bool needed =
        barrier == graph->forbidden ? isinf(result->lower_bound) : result->lower_bound > avoided;
    if (!barrier || needed || rescue->hopeless)
        return true;
    if (barrier == graph->forbidden && graph->symmetric && lacks_assignment(rescue, arena))
        return rescue->hopeless = true;
    enum passage passage = look(rescue, cycle, barrier,
                                rescue->options.effort == EFFORT_BEST ? RESCUE_AT_BEST : RESCUE);
    if (passage == PASSAGE_NO_MEMORY || arena->failed)
        return error_no_memory(error);
    if (passage != PASSAGE_FOUND)
        return true;
    memcpy(rescue->starts + (size_t)rescue->options.tour_count++ * graph->n, cycle,
           graph->n * sizeof *cycle);
    return hunt_graph(graph, &rescue->options, cycle, result, error);
}

bool sparse_search(const struct graph *graph, const struct search_options *options, int *cycle,
                   struct search_result *result, struct error *error) {
    struct arena arena = {0};
    size_t given = (size_t)options->tour_count * graph->n;
    struct rescue rescue = {.graph = graph,
                            .options = *options,
                            .meter = {.budget = options->budget},
                            .random = random_stream(options->seed, 0),
                            .starts = ARENA_NEW(&arena, int, given + 3 * graph->n)};
    if (rescue.starts && given)
        memcpy(rescue.starts, options->tours, given * sizeof *rescue.starts);
    rescue.options.tours = rescue.starts;
    bool ok = rescue.starts ? run(&rescue, cycle, result, &arena, error) : error_no_memory(error);
    result->cut_short |= rescue.meter.spent;
    if (rescue.hopeless)
        result->lower_bound = INFINITY;
    arena_free(&arena);
    return ok;
}
