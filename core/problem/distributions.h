// Random instances of the kinds that learned solvers are trained and compared on.
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/problem/instance.h"

enum distribution {
    // GL-POMO's six, in the unit square
    DISTRIBUTION_UNIFORM,
    DISTRIBUTION_CLUSTER,
    DISTRIBUTION_MIXED,
    DISTRIBUTION_EXPLOSION,
    DISTRIBUTION_EXPANSION,
    DISTRIBUTION_ROTATION,
    // ML4CO-Bench-101's points
    DISTRIBUTION_GAUSSIAN,
    DISTRIBUTION_CLUSTER10,
    // Rows, columns and grids of evenly spaced points, as on a circuit board
    DISTRIBUTION_BOARD,
    // ML4CO-Bench-101's matrices
    DISTRIBUTION_ATSP,     // shortest paths over uniform costs; drawing takes n³ steps
    DISTRIBUTION_ATSP_HCP, // costs 0 and 1, with a hidden tour of length 0
    DISTRIBUTION_ATSP_SAT, // the same, from a satisfiable 3-SAT formula
    DISTRIBUTION_COUNT,
};

const char *distribution_name(enum distribution distribution);
bool distribution_parse(const char *name, enum distribution *distribution, struct error *error);

static inline bool distribution_is_matrix(enum distribution distribution) {
    return distribution >= DISTRIBUTION_ATSP;
}

// Fills points[n] from a distribution of points. It allocates nothing.
void distribution_points(enum distribution distribution, int n, struct random *random,
                         struct point *points);

// Draws a round trip over n stops, from any distribution, into the arena.
bool distribution_draw(enum distribution distribution, int n, struct random *random,
                       struct arena *arena, struct instance *instance, struct error *error);

// The same, and `*hidden` gets the tour of length 0 if the distribution hides one, or else NULL.
bool distribution_draw_hidden(enum distribution distribution, int n, struct random *random,
                              struct arena *arena, struct instance *instance, const int **hidden,
                              struct error *error);
