// Finds a table's header, and the columns that say where its stops are.
#pragma once

#include "core/formats/table.h"
#include "core/problem/instance.h"

// A title and its notes may take this many rows.
enum { MAX_HEADER_ROW = 50, NO_ROW = -1, NO_COLUMN = -1 };

// What the user has said of a table. All may be left 0.
struct table_options {
    const char *lat, *lon, *x, *y, *id; // a column's name, or its number from 1
    bool has_metric;
    enum metric metric;
    char delimiter, decimal;
    const char *encoding;
    const char *dashes; // "--" or "": what a message writes before an option's name
};

// Numbers in the first stop's row, and with them a header that has the very names.
enum { SCORE_NUMBERS = 16, SCORE_SURE = 20 };

struct columns {
    int header;  // or NO_ROW
    int first;   // the row of the first stop
    int axes[2]; // x and y, or longitude and latitude
    int id;      // or NO_COLUMN
    bool degrees;
    int score; // the more, the surer it is that the table was split at the right delimiter
};

bool columns_find(const struct table *table, const struct table_options *options,
                  struct columns *columns, struct error *error);
