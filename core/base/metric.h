// The cost of a leg between two points. It is in a header so that a GPU can compile it too.
#pragma once

#include "core/base/macros.h"
#include "core/base/point.h"

#include <math.h>

// hypot() is slow, and only needed where the squares would underflow.
ON_ANY_DEVICE double euclidean(double dx, double dy) {
    double square = dx * dx + dy * dy;
    return square > 1e-290 ? sqrt(square) : hypot(dx, dy);
}

// The haversine of the angle and its complement are each a sum of squares, so the result is
// accurate for neighbours and for antipodes alike.
ON_ANY_DEVICE double great_circle(struct point a, struct point b) {
    const double half_degree = M_PI / 360;
    double east = remainder(a.x - b.x, 360.0) * half_degree;
    double north = (a.y - b.y) * half_degree;
    double middle = (a.y + b.y) * half_degree;
    double near = euclidean(sin(north) * cos(east), cos(middle) * sin(east));
    double far = euclidean(cos(north) * cos(east), sin(middle) * sin(east));
    return 2 * EARTH_RADIUS_METRES * atan2(near, far);
}

ON_ANY_DEVICE double geo_degrees(double degrees_minutes) {
    double degrees = trunc(degrees_minutes);
    return degrees + 5 * (degrees_minutes - degrees) / 3;
}

// TSPLIB fixes this value of π, and its published optima depend on it.
ON_ANY_DEVICE double geo_radians(double degrees_minutes) {
    return 3.141592 * geo_degrees(degrees_minutes) / 180;
}

ON_ANY_DEVICE double geo(struct point a, struct point b) {
    double q1 = cos(geo_radians(a.y) - geo_radians(b.y));
    double q2 = cos(geo_radians(a.x) - geo_radians(b.x));
    double q3 = cos(geo_radians(a.x) + geo_radians(b.x));
    double cosine = fmax(-1.0, fmin(1.0, 0.5 * ((1 + q1) * q2 - (1 - q1) * q3)));
    return floor(6378.388 * acos(cosine) + 1);
}

ON_ANY_DEVICE double metric_cost(enum metric metric, struct point a, struct point b) {
    double dx = fabs(a.x - b.x), dy = fabs(a.y - b.y);
    switch (metric) {
    case METRIC_MANHATTAN:
        return dx + dy;
    case METRIC_CHEBYSHEV:
        return fmax(dx, dy);
    case METRIC_GREAT_CIRCLE:
        return great_circle(a, b);
    case METRIC_EUC_2D:
        return floor(euclidean(dx, dy) + 0.5);
    case METRIC_CEIL_2D:
        return ceil(euclidean(dx, dy));
    case METRIC_MAN_2D:
        return floor(dx + dy + 0.5);
    case METRIC_MAX_2D:
        return floor(fmax(dx, dy) + 0.5);
    case METRIC_ATT:
        return ceil(sqrt((dx * dx + dy * dy) / 10));
    case METRIC_GEO:
        return geo(a, b);
    default:
        return euclidean(dx, dy);
    }
}
