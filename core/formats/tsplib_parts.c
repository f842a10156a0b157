#include "core/formats/tsplib_parts.h"

#include "core/base/metric.h"

#include <math.h>

static const char *metric_of(const struct tsplib_parts *parts) {
    return parts->space ? parts->space->name : metric_name(parts->metric);
}

static bool check_complete(const struct tsplib_parts *parts, struct error *error) {
    const bool is_explicit = parts->metric == METRIC_MATRIX && !parts->space;
    const char *missing = NULL;
    if (!parts->n)
        missing = "DIMENSION";
    else if (parts->is_graph && !parts->edges)
        missing = "EDGE_DATA_SECTION";
    else if (!parts->has_metric)
        missing = parts->is_graph && !parts->matrix ? NULL : "EDGE_WEIGHT_TYPE";
    else if (is_explicit ? !parts->matrix : !parts->nodes.at)
        missing = is_explicit ? "EDGE_WEIGHT_SECTION" : "NODE_COORD_SECTION";
    if (missing)
        return error_set(error, ERROR_INVALID, "the TSPLIB file has no %s", missing);
    if (is_explicit)
        return true;
    if (parts->matrix)
        return error_set(error, ERROR_INVALID,
                         "the file has a matrix, but its EDGE_WEIGHT_TYPE is %s, not EXPLICIT",
                         metric_of(parts));
    const int dimensions = parts->space ? 3 : 2;
    return parts->nodes.dimensions == dimensions ||
           error_set(error, ERROR_INVALID,
                     "EDGE_WEIGHT_TYPE %s takes %d coordinates, but the nodes have %d",
                     metric_of(parts), dimensions, parts->nodes.dimensions);
}

static struct point *flatten(const struct nodes *nodes, int n, struct arena *arena) {
    struct point *points = nodes->at ? ARENA_NEW(arena, struct point, n) : NULL;
    for (int i = 0; points && i < n; i++)
        points[i] = (struct point){nodes->at[i][0], nodes->at[i][1]};
    return points;
}

static const struct point *find_places(const struct tsplib_parts *parts, const struct point *points,
                                       struct arena *arena) {
    if (parts->metric != METRIC_GEO)
        return parts->display.at ? flatten(&parts->display, parts->n, arena) : points;
    struct point *places = points ? ARENA_NEW(arena, struct point, parts->n) : NULL;
    for (int i = 0; places && i < parts->n; i++)
        places[i] = (struct point){remainder(geo_degrees(points[i].y), 360),
                                   fmax(-90, fmin(geo_degrees(points[i].x), 90))};
    return places;
}

// An edge of a graph that has no weights costs 1.
static double cost_of(const struct tsplib_parts *parts, const struct instance *plain, int from,
                      int to) {
    if (parts->edges && !parts->edges[(size_t)from * parts->n + to])
        return INFINITY;
    if (parts->space)
        return fmin(parts->space->cost(parts->nodes.at[from], parts->nodes.at[to]), MAX_MAGNITUDE);
    return parts->has_metric ? fmin(instance_cost(plain, from, to), MAX_MAGNITUDE) : 1;
}

bool tsplib_matrix_fits(int n, struct error *error) {
    return reading_has_room((double)n * n * sizeof(double), "the file's matrix of costs", error);
}

static bool spell_out_costs(const struct tsplib_parts *parts, const struct reading *reading,
                            struct instance *instance, struct error *error) {
    const int n = parts->n;
    if (!tsplib_matrix_fits(n, error))
        return false;
    double *matrix =
        parts->matrix ? parts->matrix : ARENA_NEW(reading->arena, double, (size_t)n *n);
    if (!matrix)
        return error_no_memory(error);
    for (int from = 0; from < n; from++) {
        for (int to = 0; to < n; to++)
            matrix[(size_t)from * n + to] = from == to ? 0 : cost_of(parts, instance, from, to);
        if (from % 16 == 15 && !reading_goes_on(reading->budget, error))
            return false;
    }
    *instance = instance_of_matrix(matrix, n);
    return true;
}

bool tsplib_assemble(const struct tsplib_parts *parts, const struct reading *reading,
                     struct tsplib *file, struct error *error) {
    if (!check_complete(parts, error))
        return false;
    const struct point *points = flatten(&parts->nodes, parts->n, reading->arena);
    *file = (struct tsplib){.instance = parts->metric == METRIC_MATRIX
                                            ? instance_of_matrix(parts->matrix, parts->n)
                                            : instance_of_points(points, parts->n, parts->metric),
                            .name = parts->name,
                            .metric = metric_of(parts),
                            .places = find_places(parts, points, reading->arena)};
    if (reading->arena->failed)
        return error_no_memory(error);
    if ((parts->space || parts->edges) && !spell_out_costs(parts, reading, &file->instance, error))
        return false;
    file->instance.fixed = parts->fixed;
    file->instance.fixed_count = parts->fixed_count;
    return true;
}
