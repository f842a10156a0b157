// How good the tours of `tour eval` were and what they cost, as rows of a table or of CSV.
#pragma once

#include "core/base/buffer.h"
#include "tools/tour/grid.h"

// Sums over instances. It starts as {0}.
struct score {
    int count, cut_short;
    int referenced, reached; // those with a reference, and those no longer than it
    int gaps;                // those whose reference is above 0
    double length, reference, gap, worst_gap, bound_gap, cpu, wall;
};

void score_add(struct score *sum, const struct score *part);

struct layout {
    const struct grid *grid;
    bool csv;
    int name_width;
};

void scores_header(const struct layout *layout, struct buffer *out);

// A mean that is NAN is left blank.
void scores_row(const struct layout *layout, const char *name, const struct variant *variant,
                const struct score *score, struct buffer *out);
