#include "core/search/graph_costs.h"

#include "core/base/macros.h"
#include "core/base/metric.h"

#include <float.h>

// Costs of points stay below this, so that a double holds them with digits to spare.
#define MAX_POINT_COST 0x1p46

enum { ROWS_UNWATCHED = 64 };

// The largest exponent that keeps `largest` at or below `limit`.
static int exponent_for(double largest, double limit) {
    return largest > 0 ? ilogb(limit) - ilogb(largest) - 1 : 0;
}

// The costs of the legs that leave a node.
static void read_row(const struct graph *graph, int from, double *row) {
    const struct instance *instance = graph->instance;
    int last = graph_last_stop(graph, from);
    for (int to = 0; to < graph->n; to++) {
        int first = graph->first_stop[to];
        bool free = to == from || last == instance->n || first == instance->n;
        row[to] = free ? 0 : instance->matrix[(size_t)last * instance->n + first];
    }
}

// A small matrix is always read to its end.
static bool stops_before(int row, const struct budget *budget) {
    return row % ROWS_UNWATCHED == ROWS_UNWATCHED - 1 && budget_spent(budget);
}

// Sets the exponent and the cost of a forbidden leg, and lowers the ceiling to the largest cost.
static void choose_matrix_scale(struct graph *graph, double *row, const struct budget *budget) {
    double largest = 0;
    bool forbids = false;
    for (int from = 0; from < graph->n && !stops_before(from, budget); from++) {
        read_row(graph, from, row);
        for (int to = 0; to < graph->n; to++) {
            forbids |= row[to] == INFINITY;
            largest = row[to] > largest && row[to] != INFINITY ? row[to] : largest;
        }
    }
    // Twice a tour's length, so that a capped leg never ties with that tour.
    graph->ceiling = fmin(2 * graph->ceiling, largest);
    int64_t most = (int64_t)1 << ilogb((double)GRAPH_MAX_LENGTH / graph->n);
    graph->forbidden = forbids ? most : GRAPH_MAX_LENGTH + 1;
    graph->exponent = exponent_for(graph->ceiling, (double)most / (forbids ? graph->n : 1));
}

bool graph_scale_matrix(struct graph *graph, const struct budget *budget, struct arena *arena) {
    int n = graph->n;
    int64_t *matrix = ARENA_NEW(arena, int64_t, (size_t)n * n);
    double *row = ARENA_NEW(arena, double, n);
    if (arena->failed)
        return false;
    choose_matrix_scale(graph, row, budget);

    // In two factors, since 2^exponent itself may be too large for a double.
    double half = ldexp(1, graph->exponent / 2);
    double rest = ldexp(1, graph->exponent - graph->exponent / 2);
    int64_t bits = 0;
    bool exact = true;
    for (int from = 0; from < n; from++) {
        if (stops_before(from, budget))
            return true;
        read_row(graph, from, row);
        for (int to = 0; to < n; to++) {
            double scaled = MIN(row[to], graph->ceiling) * half * rest;
            int64_t cost = row[to] == INFINITY ? graph->forbidden : (int64_t)scaled;
            exact &= row[to] == INFINITY || (cost == scaled && (cost > 0 || row[to] == 0));
            bits |= cost;
            matrix[(size_t)from * n + to] = cost;
        }
    }
    graph->matrix = matrix;
    graph->exact = exact;
    graph->grain = bits ? bits & -bits : 1;
    return true;
}

static struct site on_sphere(double longitude, double latitude) {
    double east = longitude * (M_PI / 180), north = latitude * (M_PI / 180);
    return (struct site){cos(north) * cos(east), cos(north) * sin(east), sin(north)};
}

static struct site site_of(enum metric metric, struct point point) {
    if (metric == METRIC_GREAT_CIRCLE)
        return on_sphere(point.x, point.y);
    if (metric == METRIC_GEO)
        return on_sphere(geo_degrees(point.y), geo_degrees(point.x));
    return (struct site){point.x, point.y, 0};
}

static enum norm norm_of(enum metric metric) {
    if (metric == METRIC_MANHATTAN || metric == METRIC_MAN_2D)
        return NORM_MANHATTAN;
    return metric == METRIC_CHEBYSHEV || metric == METRIC_MAX_2D ? NORM_CHEBYSHEV : NORM_EUCLIDEAN;
}

// No leg costs more than this, given the sum of the sides of a box round the sites.
static double longest_leg(enum metric metric, double sides) {
    if (metric == METRIC_GREAT_CIRCLE)
        return EARTH_RADIUS_METRES * M_PI / 2 * sides;
    if (metric == METRIC_GEO)
        return 20040; // half of the equator, in kilometres
    return metric > METRIC_MATRIX ? sides + 1 : sides;
}

bool graph_scale_points(struct graph *graph, struct arena *arena) {
    struct site *sites = ARENA_NEW(arena, struct site, graph->n);
    if (!sites)
        return false;
    int count = graph->n - (graph->dummy != NO_NODE);
    struct site low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < count; i++) {
        struct site s = site_of(graph->metric, graph->instance->points[graph->first_stop[i]]);
        low = (struct site){MIN(low.x, s.x), MIN(low.y, s.y), MIN(low.z, s.z)};
        high = (struct site){MAX(high.x, s.x), MAX(high.y, s.y), MAX(high.z, s.z)};
        sites[i] = s;
    }
    double sides = (high.x - low.x) + (high.y - low.y) + (high.z - low.z);
    graph->ceiling = longest_leg(graph->metric, sides);
    graph->exponent =
        exponent_for(graph->ceiling, fmin(MAX_POINT_COST, (double)GRAPH_MAX_LENGTH / graph->n));
    graph->forbidden = GRAPH_MAX_LENGTH + 1;
    graph->norm = norm_of(graph->metric);
    graph->sites = sites;
    graph->exact = graph->metric > METRIC_MATRIX && graph->exponent >= 0;
    graph->grain = graph->exact ? (int64_t)1 << graph->exponent : 1;

    if (graph->metric < METRIC_GREAT_CIRCLE) {
        for (int i = 0; i < count; i++)
            sites[i] = (struct site){ldexp(sites[i].x - low.x, graph->exponent),
                                     ldexp(sites[i].y - low.y, graph->exponent), 0};
        // At the tiniest scales, a leg's own length is rounded by more than that share of it.
        graph->slack += count * (0x1p-50 * sides + DBL_TRUE_MIN);
    } else {
        graph->exponent = MIN(graph->exponent, 1000);
        graph->scale = ldexp(1, graph->exponent);
    }
    if (graph->metric == METRIC_GREAT_CIRCLE)
        graph->slack += count * 0x1p-48 * EARTH_RADIUS_METRES;
    return true;
}

// The angle between two unit vectors.
static double arc(struct site a, struct site b) {
    double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
    double square = dx * dx + dy * dy + dz * dz;
    if (square < 1e-3) // within 200 km, these terms of 2 asin(chord / 2) give every digit
        return sqrt(square) * (1 + square * (1. / 24 + square * (3. / 640 + square * (5. / 7168))));
    if (square < 2)
        return 2 * asin(sqrt(square) / 2);
    double sx = a.x + b.x, sy = a.y + b.y, sz = a.z + b.z;
    return M_PI - 2 * asin(sqrt(sx * sx + sy * sy + sz * sz) / 2);
}

int64_t graph_other_cost(const struct graph *graph, int from, int to) {
    struct site a = graph->sites[from], b = graph->sites[to];
    double dx = fabs(a.x - b.x), dy = fabs(a.y - b.y);
    switch (graph->metric) {
    case METRIC_MANHATTAN:
        return (int64_t)(dx + dy);
    case METRIC_CHEBYSHEV:
        return (int64_t)MAX(dx, dy);
    case METRIC_GREAT_CIRCLE:
        return (int64_t)(arc(a, b) * EARTH_RADIUS_METRES * graph->scale);
    default:
        return (int64_t)(graph->scale * instance_cost(graph->instance, graph->first_stop[from],
                                                      graph->first_stop[to]));
    }
}

bool graph_too_coarse(const struct graph *graph, double length) {
    return graph->matrix && !graph->exact && 8 * length < graph->ceiling &&
           ldexp(graph->n, -graph->exponent) > 1e-9 * length && length > 0;
}

double graph_lower_bound(const struct graph *graph, int64_t bound) {
    if (bound >= graph->forbidden)
        return INFINITY;
    bound = (MAX(bound, 0) + graph->grain - 1) / graph->grain * graph->grain;
    double length = ldexp((double)bound, -graph->exponent) + graph->offset - graph->slack;

    // tour_length() rounds at each step, unless all its terms are multiples of one large unit.
    bool sums_exactly =
        graph->exact && graph->offset == 0 && bound / graph->grain < (int64_t)1 << 53;
    return fmax(0, sums_exactly ? length : length * (1 - (graph->instance->n + 8) * 0x1p-52));
}
