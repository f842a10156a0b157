// The ways to solve that `tour eval` compares: every combination of the settings' lists of values.
#pragma once

#include "tools/tour/command.h"

enum { MAX_VARIANTS = 64 };

struct variant {
    struct request request; // without an instance
    double time_limit;
    const char *values[SETTING_KIND_COUNT]; // by the grid's columns; "" where one does not apply
    const char *label;                      // those values, in words
};

struct grid {
    const char *columns[SETTING_KIND_COUNT]; // the settings that have more than one value
    int column_count;
    struct variant variants[MAX_VARIANTS];
    int count;
    bool mixed; // the network alone is compared with another method
};

// The texts live in the call's arena.
bool grid_read(struct grid *grid, struct call *call, struct error *error);
