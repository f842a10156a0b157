#include "proto/stops.h"

#include "proto/value.h"

#include <math.h>
#include <stdio.h>

enum form { COORDINATES, LOCATIONS, MATRIX, FORMS };
static const char *const FORM_NAMES[FORMS] = {"coordinates", "locations", "matrix"};

struct axis {
    const char *name, *range;
    double bound;
};

static const struct axis X = {"x", "a number from -1e100 to 1e100", MAX_MAGNITUDE};
static const struct axis Y = {"y", "a number from -1e100 to 1e100", MAX_MAGNITUDE};
static const struct axis LON = {"lon", "a number from -180 to 180", 180};
static const struct axis LAT = {"lat", "a number from -90 to 90", 90};

bool stops_within_limit(struct span text, int limit, struct error *error) {
    if (span_size(text) <= 2 * (size_t)limit)
        return true;
    for (struct walk walk = span_walk(text); walk_next(&walk);) {
        for (int form = 0; form < FORMS; form++) {
            int n = span_says(walk.key, FORM_NAMES[form]) ? span_count(walk.value) : 0;
            if (n <= limit)
                continue;
            error_set(error, ERROR_LIMIT,
                      "%s has %d stops, more than the limit of %d; --max-stops raises it",
                      FORM_NAMES[form], n, limit);
            return error_in_field(error, FORM_NAMES[form]);
        }
    }
    return true;
}

// Marks an error as that of a stop, which is element `stop` of `field`.
static bool blame_stop(const char *field, int stop, struct error *error) {
    error->stop = stop;
    error_prefix(error, "%s, stop %d", field, stop);
    error_in_element(error, stop);
    return error_in_field(error, field);
}

static bool find_form(const json_t *root, enum form *found, struct error *error) {
    bool any = false;
    for (int form = 0; form < FORMS; form++) {
        if (!json_object_get(root, FORM_NAMES[form]))
            continue;
        if (any) {
            error_set(error, ERROR_INVALID, "%s and %s are both given, but a problem takes one",
                      FORM_NAMES[*found], FORM_NAMES[form]);
            return error_in_field(error, FORM_NAMES[form]);
        }
        *found = form;
        any = true;
    }
    return any ||
           error_set(error, ERROR_INVALID, "a problem needs coordinates, locations or a matrix");
}

bool stops_read_metric(const json_t *root, bool *given, enum metric *metric, struct error *error) {
    const json_t *value = json_object_get(root, "metric");
    *given = value != NULL;
    if (!value)
        return true;
    const char *names[METRIC_MATRIX + 1] = {0};
    for (int i = 0; i < METRIC_MATRIX; i++)
        names[i] = metric_name(i);
    int choice = 0;
    if (!value_choice(value, "metric", names, &choice, error))
        return error_in_field(error, "metric");
    *metric = choice;
    return true;
}

static bool read_metric(const json_t *root, enum form form, enum metric *metric,
                        struct error *error) {
    static const enum metric usual[] = {METRIC_EUCLIDEAN, METRIC_GREAT_CIRCLE, METRIC_MATRIX};
    bool given = false;
    *metric = usual[form];
    if (!stops_read_metric(root, &given, metric, error))
        return false;
    if (form == COORDINATES || *metric == usual[form])
        return true;
    error_set(error, ERROR_INVALID, "metric %s is for coordinates, not for %s",
              metric_name(*metric), FORM_NAMES[form]);
    return error_in_field(error, "metric");
}

static bool read_id_list(struct span *ids, int n, const json_t *list, struct span text,
                         struct error *error) {
    if (json_array_size(list) != (size_t)n) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "an array of %d, one for each stop", n);
        value_refuse(list, "ids", wanted, error);
        return error_in_field(error, "ids");
    }
    struct walk walk = span_walk(span_member(text, "ids"));
    for (int stop = 0; walk_next(&walk); stop++) {
        if (!value_is_id(json_array_get(list, stop))) {
            value_refuse(json_array_get(list, stop), "an id", "a string or a number", error);
            return blame_stop("ids", stop, error);
        }
        ids[stop] = walk.value;
    }
    return true;
}

static bool read_location_ids(struct span *ids, const json_t *locations, struct span text,
                              struct error *error) {
    struct walk walk = span_walk(span_member(text, "locations"));
    for (int stop = 0; walk_next(&walk); stop++) {
        const json_t *id = json_object_get(json_array_get(locations, stop), "id");
        if (id && !value_is_id(id)) {
            value_refuse(id, "id", "a string or a number", error);
            error_in_field(error, "id");
            return blame_stop("locations", stop, error);
        }
        ids[stop] = span_member(walk.value, "id");
    }
    return true;
}

static bool read_ids(struct problem *problem, int n, const json_t *root, struct span text,
                     struct arena *arena, struct error *error) {
    const json_t *list = json_object_get(root, "ids");
    const json_t *locations = json_object_get(root, "locations");
    bool in_locations = false;
    for (int stop = 0; locations && stop < n && !in_locations; stop++)
        in_locations = json_object_get(json_array_get(locations, stop), "id");
    if (!list && !in_locations)
        return true;
    if (list && in_locations) {
        error_set(error, ERROR_INVALID, "ids is given, but the locations have ids of their own");
        return error_in_field(error, "ids");
    }
    struct span *ids = ARENA_NEW(arena, struct span, n);
    if (!ids)
        return error_no_memory(error);
    problem->ids = ids;
    return list ? read_id_list(ids, n, list, text, error)
                : read_location_ids(ids, locations, text, error);
}

static bool read_axis(const json_t *value, const struct axis *axis, double *number,
                      struct error *error) {
    *number = json_number_value(value);
    return value_is_between(value, -axis->bound, axis->bound) ||
           value_refuse(value, axis->name, axis->range, error);
}

bool stops_read_position(const json_t *pair, bool degrees, size_t most, struct point *point,
                         struct error *error) {
    if (json_array_size(pair) < 2 || json_array_size(pair) > most)
        return value_refuse(pair, "a point", degrees ? "[lon, lat]" : "[x, y]", error);
    if (!read_axis(json_array_get(pair, 0), degrees ? &LON : &X, &point->x, error))
        return error_in_element(error, 0);
    return read_axis(json_array_get(pair, 1), degrees ? &LAT : &Y, &point->y, error) ||
           error_in_element(error, 1);
}

static bool read_location(json_t *location, struct point *point, struct error *error) {
    if (!json_is_object(location))
        return value_refuse(location, "a location", "an object with lat and lon", error);
    if (!value_only_fields(location, (const char *const[]){"lat", "lon", "id", NULL}, error))
        return false;
    if (!read_axis(json_object_get(location, "lat"), &LAT, &point->y, error))
        return error_in_field(error, "lat");
    return read_axis(json_object_get(location, "lon"), &LON, &point->x, error) ||
           error_in_field(error, "lon");
}

static bool read_row(const json_t *row, int from, int n, double *costs, struct error *error) {
    for (int to = 0; to < n; to++) {
        const json_t *cost = json_array_get(row, to);
        if (to == from)
            continue;
        if (json_is_null(cost)) {
            costs[to] = INFINITY;
        } else if (value_is_between(cost, 0, MAX_MAGNITUDE)) {
            costs[to] = fabs(json_number_value(cost)); // -0 is 0
        } else {
            char name[48];
            snprintf(name, sizeof name, "the cost to stop %d", to);
            value_refuse(cost, name, "null or a number from 0 to 1e100", error);
            return error_in_element(error, to);
        }
    }
    return true;
}

// Checked before the matrix is allocated, which many short rows would make huge.
static bool check_square(const json_t *rows, int n, struct error *error) {
    for (int from = 0; from < n; from++) {
        if (json_array_size(json_array_get(rows, from)) == (size_t)n)
            continue;
        char wanted[64];
        snprintf(wanted, sizeof wanted, "an array of %d costs", n);
        value_refuse(json_array_get(rows, from), "its row", wanted, error);
        return blame_stop("matrix", from, error);
    }
    return true;
}

static bool read_instance(struct instance *instance, json_t *stops, enum form form,
                          enum metric metric, const struct budget *budget, struct arena *arena,
                          struct error *error) {
    int n = (int)json_array_size(stops);
    if (form == MATRIX && !check_square(stops, n, error))
        return false;
    double *matrix = form == MATRIX ? ARENA_NEW(arena, double, (size_t)n *n) : NULL;
    struct point *points = form == MATRIX ? NULL : ARENA_NEW(arena, struct point, n);
    if (!matrix && !points)
        return error_no_memory(error);
    *instance = matrix ? instance_of_matrix(matrix, n) : instance_of_points(points, n, metric);

    for (int stop = 0; stop < n; stop++) {
        json_t *value = json_array_get(stops, stop);
        bool ok = matrix              ? read_row(value, stop, n, matrix + (size_t)stop * n, error)
                  : form == LOCATIONS ? read_location(value, &points[stop], error)
                                      : stops_read_position(value, metric == METRIC_GREAT_CIRCLE, 2,
                                                            &points[stop], error);
        if (!ok)
            return blame_stop(FORM_NAMES[form], stop, error);
        json_array_set_new(stops, stop, json_null()); // freed while it is in the cache
        if (matrix || stop % 1024 == 0)
            budget_spent(budget); // only to share the core: by now a late tour beats none
    }
    return true;
}

bool stops_read(struct problem *problem, json_t *root, struct span text,
                const struct budget *budget, struct arena *arena, struct error *error) {
    enum form form = COORDINATES;
    if (!find_form(root, &form, error))
        return false;
    json_t *stops = json_object_get(root, FORM_NAMES[form]);
    if (json_array_size(stops) == 0) {
        value_refuse(stops, FORM_NAMES[form], "an array of at least one stop", error);
        return error_in_field(error, FORM_NAMES[form]);
    }
    enum metric metric = METRIC_EUCLIDEAN;
    if (!read_metric(root, form, &metric, error))
        return false;
    return read_ids(problem, (int)json_array_size(stops), root, text, arena, error) &&
           read_instance(&problem->request.instance, stops, form, metric, budget, arena, error);
}
