// CSV text to a table, by libcsv, and cells back to text.
#pragma once

#include "core/formats/number.h"
#include "core/formats/reading.h"
#include "core/formats/table.h"

// How a file is written, so that the reply can be written likewise.
struct dialect {
    char delimiter; // a space stands for any number of them
    char decimal;
    bool crlf, byte_order_mark;
};

// Reads UTF-8 text until it ends, or the table has `max_rows`. If a quotation mark is out of place,
// the table still gets the rows before it.
bool csv_read(const char *text, size_t size, char delimiter, int max_rows,
              const struct reading *reading, struct table *table, struct error *error);

// Writes a cell so that no spreadsheet takes it for a formula: text that begins as one gets an
// apostrophe before it. Numbers are left as they are.
void csv_write_cell(struct buffer *out, const char *cell, const struct dialect *dialect);

void csv_write_number(struct buffer *out, struct number_text number, const struct dialect *dialect);
void csv_end_cell(struct buffer *out, const struct dialect *dialect);
void csv_end_row(struct buffer *out, const struct dialect *dialect);
