#include "core/problem/instance.h"

#include "core/base/metric.h"

#include <stddef.h>

struct instance instance_of_points(const struct point *points, int n, enum metric metric) {
    return (struct instance){
        .n = n, .metric = metric, .points = points, .closed = true, .end = NO_STOP};
}

struct instance instance_of_matrix(const double *matrix, int n) {
    struct instance instance = instance_of_points(NULL, n, METRIC_MATRIX);
    instance.matrix = matrix;
    return instance;
}

double instance_cost(const struct instance *instance, int from, int to) {
    if (from == to)
        return 0;
    if (instance->metric == METRIC_MATRIX)
        return instance->matrix[(size_t)from * instance->n + to];
    return metric_cost(instance->metric, instance->points[from], instance->points[to]);
}

const char *metric_name(enum metric metric) {
    static const char *const names[] = {
        [METRIC_EUCLIDEAN] = "euclidean",
        [METRIC_MANHATTAN] = "manhattan",
        [METRIC_CHEBYSHEV] = "chebyshev",
        [METRIC_GREAT_CIRCLE] = "great_circle",
        [METRIC_MATRIX] = "matrix",
        [METRIC_EUC_2D] = "EUC_2D",
        [METRIC_CEIL_2D] = "CEIL_2D",
        [METRIC_MAN_2D] = "MAN_2D",
        [METRIC_MAX_2D] = "MAX_2D",
        [METRIC_ATT] = "ATT",
        [METRIC_GEO] = "GEO",
    };
    return names[metric];
}
