#include "core/formats/degrees.h"

#include <math.h>

static const double OPEN_SEA = 4;       // degrees from the origin within which there is no land
static const double LAST_TOWNS = 72;    // the latitude beyond which hardly anybody lives
static const double SQUARE_RATIO = 0.6; // of the shorter side to the longer

struct extent {
    struct point low, size; // the least values, and the largest magnitudes
    bool fractions;         // finer than a quarter
    bool fine;              // more than three decimals, as a looked-up address has
};

static bool is_multiple(double number, double parts) {
    return fabs(number * parts - round(number * parts)) < 1e-6;
}

// (0, 0) is no evidence, since it is also what a failed address search gives.
static struct extent measure(const struct point *points, int n) {
    struct extent extent = {.low = {INFINITY, INFINITY}};
    for (const struct point *at = points; at < points + n; at++) {
        if (at->x == 0 && at->y == 0)
            continue;
        extent.low = (struct point){fmin(extent.low.x, at->x), fmin(extent.low.y, at->y)};
        extent.size =
            (struct point){fmax(extent.size.x, fabs(at->x)), fmax(extent.size.y, fabs(at->y))};
        extent.fractions |= !is_multiple(at->x, 4) || !is_multiple(at->y, 4);
        extent.fine |= !is_multiple(at->x, 1000) || !is_multiple(at->y, 1000);
    }
    return extent;
}

static bool reaches_from_origin(const struct extent *extent, double share) {
    return extent->low.x >= 0 && extent->low.x <= share * extent->size.x && extent->low.y >= 0 &&
           extent->low.y <= share * extent->size.y;
}

// Drawings and random instances reach out from the origin. So do places from Europe to Asia, but
// those are neither as round as the first nor as square as the second.
bool points_look_like_degrees(const struct point *points, int n) {
    const struct extent extent = measure(points, n);
    const double longer = fmax(extent.size.x, extent.size.y);
    const double shorter = fmin(extent.size.x, extent.size.y);
    if (!extent.fractions || longer > 180 || shorter > 90 || longer <= OPEN_SEA)
        return false;
    const bool is_drawing = !extent.fine && reaches_from_origin(&extent, 0.25);
    const bool is_random = shorter >= SQUARE_RATIO * longer &&
                           reaches_from_origin(&extent, shorter > LAST_TOWNS ? 0.5 : 0.25);
    return !is_drawing && !is_random;
}
