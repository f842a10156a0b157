// TSPLIB's distances between points of three coordinates.
#pragma once

struct space_metric {
    const char *name;
    double (*cost)(const double *from, const double *to);
};

// NULL if `name`, in any case, is none of them.
const struct space_metric *space_metric_named(const char *name);
