// Points, and the ways to measure a leg. Both the problem and the back ends speak of them.
#pragma once

#define EARTH_RADIUS_METRES 6371008.8

enum metric {
    METRIC_EUCLIDEAN,
    METRIC_MANHATTAN,
    METRIC_CHEBYSHEV,
    METRIC_GREAT_CIRCLE, // x is the longitude and y the latitude, in degrees
    METRIC_MATRIX,
    // TSPLIB's distances, which are whole numbers
    METRIC_EUC_2D,
    METRIC_CEIL_2D,
    METRIC_MAN_2D,
    METRIC_MAX_2D,
    METRIC_ATT,
    METRIC_GEO, // x is the latitude and y the longitude, as degrees.minutes
};

struct point {
    double x, y;
};
