#include "core/formats/table.h"

#include "core/base/macros.h"
#include "core/formats/reading.h"

#include <string.h>
#include <strings.h>

// Spreadsheets and pasted text have no-break spaces too.
static const char *skip_spaces(const char *at) {
    for (;; at++) {
        if (at[0] == '\xc2' && at[1] == '\xa0')
            at++;
        else if (*at == '\0' || (unsigned char)*at > ' ')
            return at;
    }
}

bool cell_is_blank(const char *cell) {
    return *skip_spaces(cell) == '\0';
}

bool cell_says(const char *cell, const char *name) {
    cell = skip_spaces(cell);
    return strncasecmp(cell, name, strlen(name)) == 0 && cell_is_blank(cell + strlen(name));
}

int table_filled_width(const struct table *table, int row) {
    int width = table->rows[row].width;
    while (width > 0 && cell_is_blank(table_cell(table, row, width - 1)))
        width--;
    return width;
}

void table_add_cell(struct table_builder *builder, const char *text, size_t size) {
    const uint32_t place = builder->text.size;
    buffer_add(&builder->cells, (const char *)&place, sizeof place);
    buffer_add(&builder->text, text, size);
    buffer_add(&builder->text, "", 1);
    builder->row_width++;
    builder->widest = MAX(builder->widest, builder->row_width);
    if (!builder->row_filled && !builder->text.failed)
        builder->row_filled = !cell_is_blank(builder->text.data + place);
}

void table_end_row(struct table_builder *builder, int number) {
    if (builder->row_filled) {
        const struct table_row row = {.first = builder->row_cells / sizeof(uint32_t),
                                      .width = builder->row_width,
                                      .number = number};
        buffer_add(&builder->rows, (const char *)&row, sizeof row);
        builder->count++;
        builder->row_text = builder->text.size;
        builder->row_cells = builder->cells.size;
    }
    builder->text.size = builder->row_text;
    builder->cells.size = builder->row_cells;
    builder->row_filled = false;
    builder->row_width = 0;
}

bool table_has_room(const struct table_builder *builder, struct error *error) {
    if (builder->widest > MAX_COLUMNS)
        return error_set(error, ERROR_LIMIT,
                         "the table has more columns than the limit of %d, which no flag raises",
                         MAX_COLUMNS);
    const size_t bytes = builder->text.size + builder->cells.size + builder->rows.size;
    return reading_has_room((double)bytes, "the table", error);
}

bool table_finish(struct table_builder *builder, struct arena *arena, struct table *table) {
    *table = (struct table){.text = buffer_move(&builder->text, arena),
                            .cells = buffer_move(&builder->cells, arena),
                            .rows = buffer_move(&builder->rows, arena),
                            .count = builder->count};
    return table->text && table->cells && table->rows;
}
