#include "core/formats/sheet.h"

#include "core/base/macros.h"
#include "core/formats/coordinates.h"
#include "core/formats/text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLE_BYTES = 1 << 18 };

// The delimiter under which the first rows make the most sense. Where none does, the one that makes
// the most cells, so that the message is about the right ones.
static char choose_delimiter(const char *text, size_t size, const struct table_options *options) {
    char best = ',';
    long best_score = -1;
    for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
        if (!memchr(text, *delimiter, MIN(size, SAMPLE_BYTES)))
            continue;
        struct arena arena = {0};
        struct table table;
        struct columns columns;
        struct error ignored;
        csv_read(text, MIN(size, SAMPLE_BYTES), *delimiter, MAX_HEADER_ROW + 1,
                 &(struct reading){.arena = &arena}, &table, &ignored);
        columns_find(&table, options, &columns, &ignored);
        long cells = 0;
        for (int row = 0; row < table.count && *delimiter != ' '; row++)
            cells += table.rows[row].width;
        // Words in a title can look like a header that spaces part, so those need numbers below.
        const bool counts = *delimiter != ' ' || columns.score >= SCORE_NUMBERS;
        const long score = counts * columns.score * 2L * SAMPLE_BYTES + cells;
        arena_free(&arena);
        if (columns.score >= SCORE_SURE)
            return *delimiter;
        if (score > best_score) {
            best = *delimiter;
            best_score = score;
        }
    }
    return best;
}

static bool repeats_header(const struct sheet *sheet, int row) {
    const int header = sheet->columns.header;
    for (int i = 0; header != NO_ROW && i < sheet->width; i++) {
        const char *cell = table_cell(&sheet->table, row, i);
        cell += text_mark_size(cell, strnlen(cell, sizeof BYTE_ORDER_MARK));
        if (strcmp(cell, table_cell(&sheet->table, header, i)) != 0)
            return false;
    }
    return header != NO_ROW;
}

// A row with more cells than the first may have its coordinates in other columns.
static bool check_width(const struct sheet *sheet, int row, struct error *error) {
    const struct table *table = &sheet->table;
    const int width = table->rows[row].width > sheet->width ? table_filled_width(table, row) : 0;
    const int above =
        sheet->columns.header != NO_ROW ? sheet->columns.header : sheet->columns.first;
    return width <= sheet->width ||
           error_set(error, ERROR_INVALID,
                     "row %d has %d cells, but row %d has %d: put quotes round a cell that has the "
                     "delimiter in it, or give column %d a name",
                     table->rows[row].number, width, table->rows[above].number, sheet->width,
                     width);
}

// So may one with fewer, if a stray quote has joined two of them.
static bool check_quotes(const struct sheet *sheet, int row, struct error *error) {
    const struct table *table = &sheet->table;
    for (int i = 0; table->rows[row].width < sheet->width && i < table->rows[row].width; i++) {
        const char *quote = strchr(table_cell(table, row, i), '"');
        if (quote && strchr(quote, sheet->dialect.delimiter))
            return error_set(error, ERROR_INVALID,
                             "row %d has too few cells, and a stray quotation mark in column %d: "
                             "double each one that is part of the text",
                             table->rows[row].number, i + 1);
    }
    return true;
}

// Files that were joined end to end have the header again.
static bool list_rows(struct sheet *sheet, const struct reading *reading, struct error *error) {
    const struct table *table = &sheet->table;
    const struct columns *columns = &sheet->columns;
    int *rows = ARENA_NEW(reading->arena, int, table->count);
    if (!rows)
        return error_no_memory(error);
    if (columns->first < table->count)
        sheet->width =
            table->rows[columns->header != NO_ROW ? columns->header : columns->first].width;
    int n = 0;
    for (int row = columns->first; row < table->count; row++) {
        if (!check_width(sheet, row, error) || !check_quotes(sheet, row, error))
            return false;
        if (!repeats_header(sheet, row))
            rows[n++] = row;
    }
    sheet->rows = rows;
    sheet->instance = instance_of_points(NULL, n, METRIC_EUCLIDEAN);
    if (n == 0)
        return error_set(error, ERROR_INVALID, "there are no stops below row %d",
                         table->rows[table->count - 1].number);

    // A reply has every column in every row, and may have the header's names there too.
    sheet->header_bytes = 0;
    char room[24];
    for (int i = 0; i < sheet->width; i++)
        sheet->header_bytes += 1 + strlen(sheet_column_name(sheet, i, &room));
    return reading_takes_stops(reading, n, "the table", error) &&
           reading_has_room((double)sheet->header_bytes * n, "the table", error);
}

bool sheet_find_stops(struct sheet *sheet, const struct table_options *options,
                      const struct reading *reading, struct error *error) {
    return columns_find(&sheet->table, options, &sheet->columns, error) &&
           list_rows(sheet, reading, error) && coordinates_read(sheet, options, reading, error);
}

bool sheet_read(const char *bytes, size_t size, const struct table_options *options,
                const struct reading *reading, struct sheet *sheet, struct error *error) {
    struct arena scratch = {0};
    const char *text =
        text_decode(bytes, &size, options->encoding, options->dashes, &scratch, error);
    bool ok = text != NULL;
    if (ok) {
        const size_t mark = text_mark_size(text, size);
        text += mark;
        size -= mark;
        const char *line_end = memchr(text, '\n', size);
        *sheet =
            (struct sheet){.dialect = {.delimiter = options->delimiter,
                                       .crlf = line_end && line_end > text && line_end[-1] == '\r',
                                       .byte_order_mark = mark || options->encoding}};
        if (!options->delimiter)
            sheet->dialect.delimiter = choose_delimiter(text, size, options);
        // Past this many rows, some of which may be headers, there is no need to read on.
        const int max_rows = (int)MIN(2L * reading->max_stops + MAX_HEADER_ROW + 1, INT_MAX);
        ok = csv_read(text, size, sheet->dialect.delimiter, max_rows, reading, &sheet->table,
                      error) &&
             (sheet->table.count < max_rows ||
              reading_takes_stops(reading, max_rows, "the table", error));
    }
    arena_free(&scratch);
    return ok && sheet_find_stops(sheet, options, reading, error);
}

const char *sheet_column_name(const struct sheet *sheet, int column, char (*room)[24]) {
    const struct columns *columns = &sheet->columns;
    if (columns->header != NO_ROW)
        return table_cell(&sheet->table, columns->header, column);
    if (column == columns->axes[0])
        return columns->degrees ? "lon" : "x";
    if (column == columns->axes[1])
        return columns->degrees ? "lat" : "y";
    snprintf(*room, sizeof *room, "column_%d", column + 1);
    return *room;
}
