// Finds a table's header, and the columns that say where its stops are.
#pragma once

#include "core/formats/heading.h"
#include "core/formats/table.h"
#include "core/problem/instance.h"

// A title and its notes may take this many rows.
enum { MAX_HEADER_ROW = 50, NO_ROW = -1, NO_COLUMN = -1 };

// What the user has said of a table. All may be left 0.
struct table_options {
    const char *columns[ROLES], *id; // each a column's name, or its number from 1
    bool has_metric;
    enum metric metric;
    char delimiter, decimal;
    const char *encoding;
    const char *dashes; // "--" or "": what a message writes before an option's name
};

// A score is a sum of these, each of which outweighs all before it.
enum {
    SCORE_FOUND = 1,
    SCORE_WANTED = 2,  // of x and y, and degrees, it is the pair that the metric calls for
    SCORE_NAMED = 4,   // a header has the names among other words
    SCORE_EXACT = 8,   // or alone
    SCORE_NUMBERS = 16 // the first stop has numbers there
};

struct columns {
    int header;  // or NO_ROW
    int first;   // the row of the first stop
    int axes[2]; // x and y, or longitude and latitude
    int id;      // or NO_COLUMN
    bool degrees;
    int score; // the more, the surer it is that the table was split at the right delimiter
};

// The score is set even after a failure.
bool columns_find(const struct table *table, const struct table_options *options,
                  struct columns *columns, struct error *error);
