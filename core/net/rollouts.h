// The rollouts of one instance: which to run, and the shortest tour that each view has given.
#pragma once

#include "core/base/arena.h"
#include "core/base/budget.h"
#include "core/base/error.h"
#include "core/net/decoding.h"
#include "core/problem/instance.h"
#include "core/problem/two_opt.h"

#include <stdint.h>

enum { MAX_VIEWS = 8 };

// Only the thread that runs a view writes its result.
struct view_result {
    int *tour;          // [n]; it passes tour_check()
    double length;      // by the instance's own metric; INFINITY while there is no tour
    bool complete;      // every start was rolled out
    struct error error; // of the back end, if it failed
};

struct rollouts {
    const struct instance *instance;
    int views, starts;
    struct decoding decoding; // greedy, unless it is changed before any view runs
    struct budget budget;
    float *upright; // [n, 2]: the stops in the unit square, which is view 0
    struct view_result results[MAX_VIEWS];
};

// The unit of work: one view of one instance, from all its starts.
struct view_task {
    struct rollouts *rollouts;
    int view;
};

// The instance is a round trip over 2 to MAX_CITIES points, with no fixed legs.
struct rollouts *rollouts_new(const struct instance *instance, int views, int starts,
                              struct budget budget, struct arena *arena);

// Whether they are greedy and unpolished. Others share a pack with no other instance.
bool rollouts_plain(const struct rollouts *rollouts);

// Whether any of the views has time left.
bool rollouts_wanted(const struct view_task *tasks, int count);

// How many tours one view makes.
int rollouts_view_tours(const struct rollouts *rollouts);

// The work of one view, in the unit of a device's `batch_work`.
double rollouts_view_work(const struct rollouts *rollouts);

// About the memory that one view takes while it runs on the CPU.
size_t rollouts_view_bytes(const struct rollouts *rollouts);

// Writes the view's points, [n, 2].
void rollouts_view_points(const struct rollouts *rollouts, int view, float *points);

// Fails if the back end did, in any view.
bool rollouts_check(const struct rollouts *rollouts, struct error *error);

// The length of the best tour of any view.
double rollouts_shortest(const struct rollouts *rollouts);

// Keeps the shortest of `count` cycles, [count, n], if it beats the view's result. Reorders them.
// With a polisher, each is improved first, and the budget may end the work. Returns how many it
// took, which is at least one if there are any.
int rollouts_offer(struct rollouts *rollouts, int view, int32_t *cycles, int count,
                   struct two_opt *polisher);
