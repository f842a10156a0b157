#include "proto/features.h"

#include "core/base/buffer.h"
#include "proto/parse.h"
#include "proto/stops.h"
#include "proto/value.h"

// Features are parsed one at a time, so that a large file needs little memory.
struct reader {
    const struct table_options *options;
    const struct reading *reading;
    struct error *error;
    struct buffer points, stops, ids; // of struct point, struct feature and struct span
    int n;
    bool has_ids;
    double repeated; // bytes of the features that a reply writes for each of their points
};

static bool is_type(const json_t *object, const char *type) {
    const char *its = json_string_value(json_object_get(object, "type"));
    return its && strcmp(its, type) == 0;
}

static bool on_globe(const struct table_options *options) {
    return !options->has_metric || options->metric == METRIC_GREAT_CIRCLE;
}

static bool add_stop(struct reader *reader, const json_t *position, struct feature stop,
                     struct span id) {
    struct point point;
    struct error *error = reader->error;
    if (!stops_read_position(position, on_globe(reader->options), SIZE_MAX, &point, error)) {
        struct error ignored;
        if (stops_read_position(position, false, SIZE_MAX, &point, &ignored))
            error_prefix(
                error, "GeoJSON has longitude first, and projected points need %smetric=euclidean",
                reader->options->dashes);
        return false;
    }
    buffer_add(&reader->points, (const char *)&point, sizeof point);
    buffer_add(&reader->stops, (const char *)&stop, sizeof stop);
    buffer_add(&reader->ids, (const char *)&id, sizeof id);
    reader->has_ids |= id.begin != NULL;
    reader->repeated += stop.position.begin ? (double)span_size(stop.text) : 0;
    return reading_takes_stops(reader->reading, ++reader->n, "the GeoJSON", error);
}

// A reply walks through a feature once for each of its points, and so must not find them all there.
static bool cut_geometry(struct reader *reader, struct span *feature, struct span geometry) {
    struct buffer rest = {0};
    buffer_add(&rest, feature->begin, geometry.begin - feature->begin);
    buffer_text(&rest, "null");
    buffer_add(&rest, geometry.end, feature->end - geometry.end);
    const char *text = buffer_move(&rest, reader->reading->arena);
    if (!text)
        return error_no_memory(reader->error);
    *feature = span_of(text);
    return true;
}

static bool add_geometry(struct reader *reader, const json_t *geometry, struct span text,
                         struct span feature, struct span id) {
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    const bool many = is_type(geometry, "MultiPoint");
    if (!many && !is_type(geometry, "Point"))
        return value_refuse(json_is_object(geometry) ? json_object_get(geometry, "type") : geometry,
                            "the geometry", "a Point or a MultiPoint", reader->error);
    if (many && json_array_size(coordinates) == 0)
        return value_refuse(coordinates, "a MultiPoint", "an array of at least one point",
                            reader->error);
    bool ok = true;
    if (feature.begin && (!many || json_array_size(coordinates) == 1)) {
        ok = add_stop(reader, many ? json_array_get(coordinates, 0) : coordinates,
                      (struct feature){.text = feature}, id);
    } else if (!many) {
        ok = add_stop(reader, coordinates,
                      (struct feature){.position = span_member(text, "coordinates")}, id);
    } else {
        ok = !feature.begin || cut_geometry(reader, &feature, text);
        for (struct walk walk = span_walk(span_member(text, "coordinates"));
             ok && walk_next(&walk);) {
            ok = (add_stop(reader, json_array_get(coordinates, walk.count - 1),
                           (struct feature){feature, walk.value}, id) ||
                  error_in_element(reader->error, walk.count - 1));
        }
    }
    return ok || error_in_field(reader->error, "coordinates");
}

static bool is_id(const json_t *value) {
    return json_is_string(value) || json_is_number(value);
}

// The feature's own id, or else its property id or name, unless the user names one.
static struct span find_id(const json_t *feature, struct span text, const char *named) {
    if (!named && is_id(json_object_get(feature, "id")))
        return span_member(text, "id");
    const char *names[] = {named ? named : "id", named ? NULL : "name", NULL};
    for (int i = 0; names[i]; i++)
        if (is_id(json_object_get(json_object_get(feature, "properties"), names[i])))
            return span_member(span_member(text, "properties"), names[i]);
    return (struct span){0};
}

static bool add_feature(struct reader *reader, const json_t *feature, struct span text) {
    const json_t *properties = json_object_get(feature, "properties");
    const json_t *geometry = json_object_get(feature, "geometry");
    if (!is_type(feature, "Feature"))
        return value_refuse(json_is_object(feature) ? json_object_get(feature, "type") : feature,
                            "the type", "\"Feature\"", reader->error);
    if (properties && !json_is_null(properties) && !json_is_object(properties)) {
        value_refuse(properties, "properties", "an object or null", reader->error);
        return error_in_field(reader->error, "properties");
    }
    if (json_is_true(json_object_get(properties, ROUTE_PROPERTY)) && !is_type(geometry, "Point"))
        return true;
    const struct span geometry_text =
        is_type(geometry, "MultiPoint") ? span_member(text, "geometry") : (struct span){0};
    return add_geometry(reader, geometry, geometry_text, text,
                        find_id(feature, text, reader->options->id)) ||
           error_in_field(reader->error, "geometry");
}

// Parsing the whole says on which line it goes wrong.
static bool explain(struct reader *reader, struct span whole) {
    if (reader->error->kind == ERROR_INVALID)
        json_decref(parse_json(whole, reader->reading->budget, reader->error));
    return false;
}

static bool add_features(struct reader *reader, struct span list, struct span whole) {
    const struct budget *budget = reader->reading->budget;
    struct walk walk = span_walk(list);
    while (walk.closer == ']' && walk_next(&walk)) {
        json_t *feature = parse_json(walk.value, budget, reader->error);
        if (!feature)
            return explain(reader, whole);
        const bool ok = add_feature(reader, feature, walk.value);
        json_decref(feature);
        if (!ok) {
            error_prefix(reader->error, "feature %d", walk.count - 1);
            error_in_element(reader->error, walk.count - 1);
            return error_in_field(reader->error, "features");
        }
        if (walk.count % 256 == 0 && !reading_goes_on(budget, reader->error))
            return false;
    }
    if (walk.closed)
        return true;
    error_set(reader->error, ERROR_INVALID, "features must be an array");
    return explain(reader, whole);
}

// Has jansson check all of a collection but its features.
static bool check_outline(struct reader *reader, struct span whole, struct span list) {
    struct buffer outline = {0};
    buffer_add(&outline, whole.begin, list.begin - whole.begin);
    buffer_text(&outline, "[]");
    buffer_add(&outline, list.end, whole.end - list.end);
    json_t *root = NULL;
    if (outline.failed)
        error_no_memory(reader->error);
    else
        root = parse_json((struct span){outline.data, outline.data + outline.size},
                          reader->reading->budget, reader->error);
    const bool is_collection = is_type(root, "FeatureCollection");
    if (root && !is_collection)
        value_refuse(json_object_get(root, "type"), "the type", "\"FeatureCollection\"",
                     reader->error);
    json_decref(root);
    buffer_free(&outline);
    return is_collection || explain(reader, whole);
}

static bool add_lone(struct reader *reader, struct span text) {
    json_t *root = parse_json(text, reader->reading->budget, reader->error);
    bool ok = root != NULL;
    if (is_type(root, "Feature"))
        ok = add_feature(reader, root, text);
    else if (is_type(root, "Point") || is_type(root, "MultiPoint"))
        ok = add_geometry(reader, root, text, (struct span){0}, (struct span){0});
    else if (root)
        ok = error_set(
            reader->error, ERROR_INVALID,
            "GeoJSON must be a FeatureCollection with features, a Feature or a MultiPoint");
    json_decref(root);
    return ok;
}

bool features_read(struct problem *problem, struct span text, const struct table_options *options,
                   const struct reading *reading, struct error *error) {
    struct reader reader = {.options = options, .reading = reading, .error = error};
    const struct span list = span_member(text, "features");
    const bool ok = list.begin
                        ? check_outline(&reader, text, list) && add_features(&reader, list, text)
                        : add_lone(&reader, text);
    struct features *features = ARENA_NEW(reading->arena, struct features, 1);
    const struct point *points = buffer_move(&reader.points, reading->arena);
    const struct feature *stops = buffer_move(&reader.stops, reading->arena);
    const struct span *ids = buffer_move(&reader.ids, reading->arena);
    if (!ok || !reading_has_room(reader.repeated, "the GeoJSON", error))
        return false;
    if (!features || !points || !stops || !ids)
        return error_no_memory(error);
    if (reader.n == 0)
        return error_set(error, ERROR_INVALID, "the GeoJSON has no points");
    if (options->id && !reader.has_ids)
        return error_set(error, ERROR_INVALID, "id is %s, but no feature has such a property",
                         text_quoted(options->id).text);
    *features =
        (struct features){list.begin ? text : (struct span){0}, stops, (size_t)reader.repeated};
    problem->features = features;
    problem->ids = reader.has_ids ? ids : NULL;
    problem->request.instance = instance_of_points(
        points, reader.n, on_globe(options) ? METRIC_GREAT_CIRCLE : options->metric);
    return true;
}
