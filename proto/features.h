// The points of a GeoJSON text. Its features are kept as they were written, to be returned so.
#pragma once

#include "core/formats/columns.h"
#include "core/formats/reading.h"
#include "proto/problem.h"

// A property that marks the line in a reply, so that the reply can be solved again.
#define ROUTE_PROPERTY "tour_route"

struct feature {
    struct span text;     // the Feature object, or {0} if the point was in none
    struct span position; // for a feature of several points, whose text then has no geometry
};

struct features {
    struct span collection;      // the FeatureCollection, or {0}
    const struct feature *stops; // [n]
    size_t repeated;             // the bytes of the features of several points, once for each point
};

// Of the options it takes the id and the metric.
bool features_read(struct problem *problem, struct span text, const struct table_options *options,
                   const struct reading *reading, struct error *error);
