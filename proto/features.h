// The points of a GeoJSON text. Its features are kept as they were written, to be returned so.
#pragma once

#include "core/formats/columns.h"
#include "core/formats/reading.h"
#include "proto/problem.h"

// A property that marks the line in a reply, so that the reply can be solved again.
#define ROUTE_PROPERTY "tour_route"

// A Feature object, or {0} if the point was in none. If it has no geometry, `position` stands in.
struct feature {
    struct span text, position;
};

struct features {
    struct span collection;      // the FeatureCollection, or {0}
    const struct feature *stops; // [n]
    size_t repeated;             // bytes that a reply writes again for each point of a MultiPoint
    bool has_order, has_leg;     // some feature has the property that a reply adds
};

// Of the options it takes the id and the metric.
bool features_read(struct problem *problem, struct span text, const struct table_options *options,
                   const struct reading *reading, struct error *error);
