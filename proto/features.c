#include "proto/features.h"

#include "core/base/buffer.h"
#include "proto/json_text.h"
#include "proto/parse.h"
#include "proto/stops.h"
#include "proto/value.h"
#include "proto/writers.h"

// Features are parsed one at a time, so that a large file needs little memory.
struct reader {
    const struct table_options *options;
    const struct reading *reading;
    struct error *error;
    struct features features;
    struct buffer points, stops, ids; // of struct point, struct feature and struct span
    int n;
    bool has_ids;
};

static bool is_type(const json_t *object, const char *type) {
    const char *its = json_string_value(json_object_get(object, "type"));
    return its && strcmp(its, type) == 0;
}

// For a message: an object's type, or any other value itself.
static const json_t *type_of(const json_t *value) {
    return json_is_object(value) ? json_object_get(value, "type") : value;
}

static bool on_globe(const struct table_options *options) {
    return !options->has_metric || options->metric == METRIC_GREAT_CIRCLE;
}

static bool read_position(const struct reader *reader, const json_t *position,
                          struct point *point) {
    if (stops_read_position(position, on_globe(reader->options), SIZE_MAX, point, reader->error))
        return true;
    struct error ignored;
    if (stops_read_position(position, false, SIZE_MAX, point, &ignored))
        error_prefix(reader->error,
                     "GeoJSON has longitude first, and projected points need %smetric=euclidean",
                     reader->options->dashes);
    return false;
}

static bool add_stop(struct reader *reader, const json_t *position, struct feature stop,
                     struct span id) {
    struct point point;
    if (!read_position(reader, position, &point))
        return false;
    buffer_add(&reader->points, (const char *)&point, sizeof point);
    buffer_add(&reader->stops, (const char *)&stop, sizeof stop);
    buffer_add(&reader->ids, (const char *)&id, sizeof id);
    reader->has_ids |= id.begin != NULL;
    return reading_takes_stops(reader->reading, ++reader->n, "the GeoJSON", reader->error);
}

// What the points of a feature share. {0} if memory ran out.
static struct span without_geometry(struct span feature, struct arena *arena) {
    struct buffer out = {0};
    buffer_text(&out, "{");
    buffer_json_members(&out, feature, (const char *const[]){"type", "geometry", "bbox", NULL});
    buffer_text(&out, "\"type\":\"Feature\"}");
    const char *text = buffer_move(&out, arena);
    return text ? span_of(text) : (struct span){0};
}

// Each point of a MultiPoint becomes a feature of its own.
static bool add_each_point(struct reader *reader, const json_t *positions, struct span geometry,
                           struct span feature, struct span id) {
    const struct span shared = without_geometry(feature, reader->reading->arena);
    if (!shared.begin)
        return error_no_memory(reader->error);
    reader->features.repeated += span_size(shared) * json_array_size(positions);
    for (struct walk walk = span_walk(span_member(geometry, "coordinates")); walk_next(&walk);)
        if (!add_stop(reader, json_array_get(positions, walk.count - 1),
                      (struct feature){shared, walk.value}, id))
            return error_in_element(reader->error, walk.count - 1);
    return true;
}

static bool check_geometry(const json_t *geometry, struct error *error) {
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    if (is_type(geometry, "MultiPoint"))
        return json_array_size(coordinates) > 0 ||
               value_refuse(coordinates, "a MultiPoint", "an array of at least one point", error);
    return is_type(geometry, "Point") ||
           error_set(error, ERROR_INVALID,
                     "the geometry must be a Point or a MultiPoint, but is %s: give the feature "
                     "a point, or delete it",
                     value_excerpt(type_of(geometry)).text);
}

// `feature` is {0} for a geometry that stands alone. A feature of one point is kept whole.
static bool add_geometry(struct reader *reader, const json_t *geometry, struct span text,
                         struct span feature, struct span id) {
    if (!check_geometry(geometry, reader->error))
        return false;
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    struct feature whole = {.text = feature};
    if (!feature.begin)
        whole.position = span_member(text, "coordinates");
    bool ok = false;
    if (is_type(geometry, "Point"))
        ok = add_stop(reader, coordinates, whole, id);
    else if (feature.begin && json_array_size(coordinates) == 1)
        ok = add_stop(reader, json_array_get(coordinates, 0), whole, id) ||
             error_in_element(reader->error, 0);
    else
        ok = add_each_point(reader, coordinates, text, feature, id);
    return ok || error_in_field(reader->error, "coordinates");
}

// The feature's own id, or else its property id or name, unless the user names one.
static struct span find_id(const json_t *feature, struct span text, const char *named) {
    if (!named && value_is_id(json_object_get(feature, "id")))
        return span_member(text, "id");
    const char *names[] = {named ? named : "id", named ? NULL : "name", NULL};
    for (int i = 0; names[i]; i++)
        if (value_is_id(json_object_get(json_object_get(feature, "properties"), names[i])))
            return span_member(span_member(text, "properties"), names[i]);
    return (struct span){0};
}

static bool add_feature(struct reader *reader, const json_t *feature, struct span text) {
    const json_t *properties = json_object_get(feature, "properties");
    const json_t *geometry = json_object_get(feature, "geometry");
    if (!is_type(feature, "Feature"))
        return value_refuse(type_of(feature), "the type", "\"Feature\"", reader->error);
    if (properties && !json_is_null(properties) && !json_is_object(properties)) {
        value_refuse(properties, "properties", "an object or null", reader->error);
        return error_in_field(reader->error, "properties");
    }
    if (json_is_true(json_object_get(properties, ROUTE_PROPERTY)) && !is_type(geometry, "Point"))
        return true;
    reader->features.has_order |= json_object_get(properties, ORDER_NAME) != NULL;
    reader->features.has_leg |= json_object_get(properties, LEG_NAME) != NULL;
    return add_geometry(reader, geometry, span_member(text, "geometry"), text,
                        find_id(feature, text, reader->options->id)) ||
           error_in_field(reader->error, "geometry");
}

// If the whole text is malformed, says so instead, and on which line. Returns false.
static bool prefer_syntax_error(struct reader *reader, struct span whole) {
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
            return prefer_syntax_error(reader, whole);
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
    return prefer_syntax_error(reader, whole);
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
        value_refuse(type_of(root), "the type", "\"FeatureCollection\"", reader->error);
    json_decref(root);
    buffer_free(&outline);
    return is_collection || prefer_syntax_error(reader, whole);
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
    if (!ok || !reading_has_room((double)reader.features.repeated, "the GeoJSON", error))
        return false;
    if (!features || !points || !stops || !ids)
        return error_no_memory(error);
    if (reader.n == 0)
        return error_set(error, ERROR_INVALID, "the GeoJSON has no points");
    if (options->id && !reader.has_ids)
        return error_set(error, ERROR_INVALID, "id is %s, but no feature has such a property",
                         text_quoted(options->id).text);
    *features = reader.features;
    features->collection = list.begin ? text : (struct span){0};
    features->stops = stops;
    problem->features = features;
    problem->ids = reader.has_ids ? ids : NULL;
    problem->request.instance = instance_of_points(
        points, reader.n, on_globe(options) ? METRIC_GREAT_CIRCLE : options->metric);
    return true;
}
