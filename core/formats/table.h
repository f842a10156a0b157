// Rows of text cells, as a spreadsheet has them. Blank rows are left out.
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

#include <stdint.h>

enum { MAX_COLUMNS = 16384 }; // as many as a spreadsheet has

struct table_row {
    uint32_t first; // of the cells
    int width;
    int number; // as the user counts it, from 1 and with the blank rows
};

struct table {
    const char *text;
    const uint32_t *cells; // where each begins in the text
    struct table_row *rows;
    int count;
};

// A cell past the row's end is empty.
static inline const char *table_cell(const struct table *table, int row, int column) {
    const struct table_row *cells = &table->rows[row];
    return column < cells->width ? table->text + table->cells[cells->first + column] : "";
}

bool cell_is_blank(const char *cell);

// Whether the cell says `name`, whatever its case and the spaces round it.
bool cell_says(const char *cell, const char *name);

// One past the row's last cell that is not blank.
int table_filled_width(const struct table *table, int row);

// It starts as {0}.
struct table_builder {
    struct buffer text, cells, rows;
    size_t row_text, row_cells; // the sizes at which the current row began
    bool row_filled;
    int row_width, widest;
    int count;
};

void table_add_cell(struct table_builder *builder, const char *text, size_t size);
void table_end_row(struct table_builder *builder, int number);

// Fails once the table is past the limit of memory or of columns. Call it at least once in each
// megabyte, and at the end.
bool table_has_room(const struct table_builder *builder, struct error *error);

// Moves the ended rows to the arena. Call it once for every builder, even after a failure.
bool table_finish(struct table_builder *builder, struct arena *arena, struct table *table);
