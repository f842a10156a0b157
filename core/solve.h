// A request in, an answer out.
#pragma once

#include "core/net/decoding.h"
#include "core/problem/instance.h"
#include "core/search/search.h"
#include "core/solver.h"

enum method { METHOD_HYBRID, METHOD_NEURAL, METHOD_SEARCH };

// All but the instance may be left 0, for the default.
struct request {
    struct instance instance;
    enum method method;
    enum effort effort;
    uint64_t seed;
    const int *initial_tour; // [n] numbers, which are checked here; a round trip may begin anywhere
    bool bound;
    int augmentations; // at most MAX_VIEWS
    int starts;        // more than there are stops means all
    enum decode decode;
    int width; // at most MAX_WIDTH: the tours from each start, as samples or as a beam
    enum polish polish;
};

struct answer {
    int *tour; // [n]
    double length;
    double initial_length;     // with an initial tour
    double lower_bound;        // with `bound`
    enum method method;        // the one that was used
    int augmentations, starts; // 0 without rollouts
    int width;                 // 0 unless the network sampled or kept a beam
    bool cut_short;
};

// A request on its way to an answer. The caller sets the first four fields and zeroes the others.
// It has one owner at a time, on any thread.
struct job {
    const struct request *request;
    struct budget budget;
    struct arena *arena;      // gets the answer's tour, and what passes between the stages
    _Atomic double *shortest; // optional: as in struct search_options

    struct rollouts *rollouts; // after solve_begin(): the views to run, or NULL for none
    int *tours;                // [tour_count, n]: the initial tour, then the best of each view
    int tour_count;
    struct answer answer;
    double rollout_seconds; // after solve()
};

// Takes a job through all three stages on the calling thread, helped by the solver's pool.
bool solve(const struct solver *solver, struct job *job, struct error *error);

// The stages, for a caller that batches the rollouts of many jobs: solve_begin(), which is quick,
// net_roll_out() on each view of job->rollouts, and solve_end(), which searches.
bool solve_begin(const struct solver *solver, struct job *job, struct error *error);
bool solve_end(const struct solver *solver, struct job *job, struct error *error);
