// What a TSPLIB file says, before it is checked as a whole and made an instance.
#pragma once

#include "core/formats/tsplib.h"
#include "core/formats/tsplib_space.h"

struct nodes {
    double (*at)[3]; // [n], or NULL
    int dimensions;
};

struct tsplib_parts {
    const char *name;
    bool one_way, is_graph; // TYPE is ATSP, or HCP
    int n;                  // 0 until DIMENSION

    bool has_metric;
    enum metric metric;               // METRIC_MATRIX for EXPLICIT, and with `space`
    const struct space_metric *space; // or NULL

    struct nodes nodes, display;
    double *matrix;
    const bool *edges; // [from, to], or NULL if the graph is complete
    const struct leg *fixed;
    int fixed_count;
};

bool tsplib_assemble(const struct tsplib_parts *parts, const struct reading *reading,
                     struct tsplib *file, struct error *error);

// Whether n nodes' matrix is within the limit of memory.
bool tsplib_matrix_fits(int n, struct error *error);
