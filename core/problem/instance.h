// A problem as the user gave it: stops, the cost of a leg, and where the tour begins and ends.
// An instance owns nothing; whoever read it keeps its arrays alive.
#pragma once

#include "core/base/point.h"

#include <stdbool.h>

// The largest coordinate or cost. Squares and sums of such numbers stay finite.
#define MAX_MAGNITUDE 1e100

struct leg {
    int from, to;
};

enum { NO_STOP = -1 };

struct instance {
    int n; // at least 1
    enum metric metric;
    const struct point *points; // [n], unless the metric is METRIC_MATRIX
    const double *matrix;       // [from, to]: at least 0, or INFINITY for a forbidden leg

    // A round trip always has a start. Its `end`, if any, is the last stop before the return.
    // A path may leave either end free. The two are never the same stop.
    bool closed;
    int start, end; // or NO_STOP

    // Legs that every tour must use, in either direction if the costs are symmetric.
    const struct leg *fixed;
    int fixed_count;
};

// A round trip from stop 0.
struct instance instance_of_points(const struct point *points, int n, enum metric metric);
struct instance instance_of_matrix(const double *matrix, int n);

// 0 from a stop to itself, whatever the matrix has on its diagonal.
double instance_cost(const struct instance *instance, int from, int to);

// The name that replies use.
const char *metric_name(enum metric metric);
