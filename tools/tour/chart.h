// Gap against time, as SVG with logarithmic axes.
#pragma once

#include "core/base/buffer.h"
#include "tools/tour/grid.h"

struct mark {
    const char *name;
    int variant;
    double gap, seconds;
    bool large;
};

void chart_write(struct buffer *out, const struct grid *grid, const struct mark *marks, int count);
