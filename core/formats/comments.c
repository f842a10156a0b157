#include "core/formats/comments.h"

#include "core/formats/heading.h"

#include <string.h>

static bool is_comment(const struct table *table, int row) {
    const char *cell = table_cell(table, row, 0);
    return *cell == '#' && !cell[strspn(cell, "#")];
}

static bool names_a_coordinate(const struct table *table, int row) {
    for (int column = 1; column < table->rows[row].width; column++)
        for (enum role role = 0; role < ROLES; role++)
            if (heading_match(table_cell(table, row, column), role))
                return true;
    return false;
}

// The last comment before the other rows may be their header.
static bool make_header(struct table *table, int row) {
    struct table_row *cells = &table->rows[row];
    const int extra = cells->width - cells[1].width;
    if ((extra != 0 && extra != 1) || !names_a_coordinate(table, row))
        return false;
    cells->first += extra;
    cells->width -= extra;
    return true;
}

void comments_remove(struct table *table) {
    int row = 0, kept = 0;
    while (row < table->count && is_comment(table, row))
        row++;
    if (row > 0 && row < table->count && !names_a_coordinate(table, row) &&
        make_header(table, row - 1))
        table->rows[kept++] = table->rows[row - 1];
    for (; row < table->count; row++)
        if (!is_comment(table, row))
            table->rows[kept++] = table->rows[row];
    table->count = kept;
}
