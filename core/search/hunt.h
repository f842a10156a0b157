// The search of one graph: what its stages share, whether the costs are symmetric or not. Each
// stage keeps the best cycle and bound so far, and does nothing once the hunt is over.
#pragma once

#include "core/base/random.h"
#include "core/search/crew.h"
#include "core/search/ring.h"
#include "core/search/search.h"

// Writes a cycle with the graph's fixed edges, no longer than any of `options->tours`, which here
// are cycles of the graph: [tour_count, graph->n]. It takes forbidden legs if it finds no way round
// them. `result->lower_bound` is one on the instance's tours, and is weaker unless it was asked
// for. Fails only if memory runs out.
bool hunt_graph(const struct graph *graph, const struct search_options *options, int *cycle,
                struct search_result *result, struct error *error);

// For the stages

enum { NO_BOUND = -1 };

struct hunt {
    const struct graph *graph;
    const struct search_options *options;
    struct arena arena; // its failure is the hunt's
    struct crew crew;
    struct meter *meter; // the calling thread's
    struct random random;
    struct ring best;
    int64_t bound; // or NO_BOUND
    bool settled;  // nothing is left to gain, though the bound does not show it
    bool hurried;  // a stage that prepares did not have all the time that it wanted
};

bool hunt_is_over(const struct hunt *hunt);

static inline const int *hunt_given(const struct hunt *hunt, int index) {
    return hunt->options->tours + (size_t)index * hunt->graph->n;
}

// Makes the cycle the best, unless it is longer.
void hunt_offer(struct hunt *hunt, const int *cycle);

// Searches a simpler graph, for up to a share of the time that is left. Returns whether it wrote a
// cycle.
bool hunt_simpler(struct hunt *hunt, const struct graph *simpler, enum effort effort, double share,
                  int *cycle);

// To be called at the start. If the result is spent when a population is due, and that takes so
// many times as long on one core as all before it, then it will not converge in time.
struct budget hunt_time_to_breed(const struct hunt *hunt, double times_as_long);

// At effort best: breeds populations that double from `size`, until they find nothing shorter.
void hunt_to_the_end(struct hunt *hunt, int size, void (*breed)(void *context, int size),
                     void *context);
