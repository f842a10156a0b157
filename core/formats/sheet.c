#include "core/formats/sheet.h"

#include "core/base/macros.h"
#include "core/formats/comments.h"
#include "core/formats/coordinates.h"
#include "core/formats/text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_BYTES = 1 << 18 };

static bool read_table(const char *text, size_t size, char delimiter, int max_rows,
                       const struct reading *reading, struct table *table, bool *is_whole,
                       struct error *error) {
    const bool ok = csv_read(text, size, delimiter, max_rows, reading, table, error);
    *is_whole = table->count < max_rows;
    if (delimiter == ' ')
        comments_remove(table);
    return ok;
}

// How much sense the first rows make under a delimiter. Short of a stop, more cells count for more,
// so that the message is about the right ones.
static long score_delimiter(const char *text, size_t size, char delimiter,
                            const struct table_options *options) {
    struct arena arena = {0};
    struct table table;
    struct columns columns;
    struct error ignored;
    bool is_whole = false;
    read_table(text, size, delimiter, MAX_HEADER_ROW + 1, &(struct reading){.arena = &arena},
               &table, &is_whole, &ignored);
    columns_find(&table, options, &columns, &ignored);
    long cells = 0;
    for (int row = 0; row < table.count; row++)
        cells += table.rows[row].width;
    arena_free(&arena);
    const long score = (long)columns.score * 2 * SAMPLE_BYTES;
    if (columns.score >= SCORE_NUMBERS)
        return score;
    return delimiter == ' ' ? 0 : score + cells; // words in a title can look like a header
}

// A tie goes to the one that is least often part of a cell.
static char choose_delimiter(const char *text, size_t size, const struct table_options *options) {
    size = MIN(size, SAMPLE_BYTES);
    char best = ',';
    long best_score = -1;
    for (const char *delimiter = "\t;|, "; *delimiter; delimiter++) {
        const long score =
            memchr(text, *delimiter, size) ? score_delimiter(text, size, *delimiter, options) : -1;
        if (score > best_score) {
            best = *delimiter;
            best_score = score;
        }
    }
    return best;
}

static bool repeats_header_at(const struct sheet *sheet, int row, int column) {
    const char *cell = table_cell(&sheet->table, row, column);
    cell += text_mark_size(cell, strnlen(cell, sizeof BYTE_ORDER_MARK));
    return strcmp(cell, table_cell(&sheet->table, sheet->columns.header, column)) == 0;
}

static bool repeats_header(const struct sheet *sheet, int row) {
    bool same =
        sheet->columns.header != NO_ROW && repeats_header_at(sheet, row, sheet->columns.axes[0]);
    for (int column = 0; same && column < sheet->width; column++)
        same = repeats_header_at(sheet, row, column);
    return same;
}

// Blank cells past the last column do no harm, unless one was pushed out by a delimiter in a cell.
// That could be so if the last column may be blank, and the next row or the one before has none.
static bool has_too_many_cells(const struct sheet *sheet, int row) {
    const struct table *table = &sheet->table;
    const struct columns *columns = &sheet->columns;
    if (table->rows[row].width <= sheet->width)
        return false;
    const int filled = table_filled_width(table, row);
    if (filled != sheet->width)
        return filled > sheet->width;
    const int neighbour = row > columns->first ? row - 1 : MIN(row + 1, table->count - 1);
    return MAX(columns->axes[0], columns->axes[1]) < sheet->width - 1 &&
           table->rows[neighbour].width <= sheet->width && !repeats_header(sheet, neighbour);
}

// A row with more cells than the first may have its coordinates in other columns. So may one with
// fewer where spaces part them, since nothing shows which are missing.
static bool check_width(const struct sheet *sheet, int row, struct error *error) {
    const struct table *table = &sheet->table;
    const int width = table->rows[row].width;
    const bool too_many = has_too_many_cells(sheet, row);
    if (!too_many && (width >= sheet->width || sheet->dialect.delimiter != ' '))
        return true;
    const int above =
        sheet->columns.header != NO_ROW ? sheet->columns.header : sheet->columns.first;
    return error_set(error, ERROR_INVALID,
                     "row %d has %d cells, but row %d has %d: put quotes round a cell that has the "
                     "delimiter in it, or %s",
                     table->rows[row].number, width, table->rows[above].number, sheet->width,
                     too_many ? "give every column a heading, even one of row names"
                              : "write \"\" for an empty one");
}

// A row is also too short if a stray quote has joined two cells.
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

// A reply has every column in every row. As GeoJSON it has the headings there too, in which a
// control character takes six bytes.
static size_t measure_header(const struct sheet *sheet) {
    enum { PUNCTUATION = 12, ESCAPE = 6 };
    size_t bytes = sheet->width;
    char room[24];
    for (int column = 0; column < sheet->width; column++) {
        const char *name = sheet_column_name(sheet, column, &room);
        bytes += *name ? PUNCTUATION : 0;
        for (; *name; name++)
            bytes += (unsigned char)*name < ' ' ? ESCAPE : 1;
    }
    return bytes;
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
    sheet->header_bytes = measure_header(sheet);
    return reading_takes_stops(reading, n, "the table", error) &&
           reading_has_room((double)sheet->header_bytes * n, "the table", error);
}

bool sheet_find_stops(struct sheet *sheet, const struct table_options *options,
                      const struct reading *reading, struct error *error) {
    return columns_find(&sheet->table, options, &sheet->columns, error) &&
           list_rows(sheet, reading, error) && coordinates_read(sheet, options, reading, error);
}

static bool is_utf8(const char *encoding) {
    return !encoding || strcasecmp(encoding, "utf-8") == 0 || strcasecmp(encoding, "utf8") == 0;
}

static bool read_text(const char *text, size_t size, const struct table_options *options,
                      const struct reading *reading, struct sheet *sheet, struct error *error) {
    const size_t mark = text_mark_size(text, size);
    text += mark;
    size -= mark;
    const char *line_end = memchr(text, '\n', size);
    const char delimiter =
        options->delimiter ? options->delimiter : choose_delimiter(text, size, options);
    *sheet = (struct sheet){.dialect = {.delimiter = delimiter,
                                        .crlf = line_end && line_end > text && line_end[-1] == '\r',
                                        .byte_order_mark = mark || !is_utf8(options->encoding)}};
    // Past this many rows, some of which may be headers, there is no need to read on.
    const int max_rows = (int)MIN(2L * reading->max_stops + MAX_HEADER_ROW + 1, INT_MAX);
    bool is_whole = false;
    return read_table(text, size, delimiter, max_rows, reading, &sheet->table, &is_whole, error) &&
           (is_whole || reading_takes_stops(reading, max_rows, "the table", error));
}

bool sheet_read(const char *bytes, size_t size, const struct table_options *options,
                const struct reading *reading, struct sheet *sheet, struct error *error) {
    struct arena scratch = {0};
    const char *text =
        text_decode(bytes, &size, options->encoding, options->dashes, &scratch, error);
    const bool ok = text && read_text(text, size, options, reading, sheet, error);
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
