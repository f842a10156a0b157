// Stops in a table, one to a row, and the same rows in visiting order.
#pragma once

#include "core/formats/columns.h"
#include "core/formats/csv.h"

struct sheet {
    struct table table;
    struct columns columns;
    struct dialect dialect;
    int width;                // of the header, or else of the first stop
    size_t header_bytes;      // the most that the columns and their names add to a row of a reply
    const int *rows;          // [n]: each stop's row of the table
    struct instance instance; // a round trip from the first row
};

// CSV as people save it. What is ambiguous is an error that gives the way out.
bool sheet_read(const char *bytes, size_t size, const struct table_options *options,
                const struct reading *reading, struct sheet *sheet, struct error *error);

// The rest of that, for a sheet that has only its table and dialect.
bool sheet_find_stops(struct sheet *sheet, const struct table_options *options,
                      const struct reading *reading, struct error *error);

// What the header calls a column. A sheet with no header gets names made for it.
const char *sheet_column_name(const struct sheet *sheet, int column, char (*room)[24]);
