#include "core/formats/columns.h"

#include "core/base/macros.h"
#include "core/formats/numeral.h"
#include "core/formats/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum match { MATCH_NONE, MATCH_WORD, MATCH_WHOLE };

// A header's wording counts for more than its kind, and both for less than SCORE_NUMBERS.
enum { SCORE_BARE = 1, SCORE_DEGREES = 1, SCORE_MATCH = 2 };

struct axis {
    const char *option;
    const char *names;   // with a space on both sides of each
    const char *company; // the words that may stand beside a name, or NULL for any
};

static const char PLANE_WORDS[] = " coord coords coordinate pos position point mid center centre "
                                  "mm cm m km in inch mil px ";

// [degrees, axis]
static const struct axis AXES[2][2] = {
    {{"x", " x ", PLANE_WORDS}, {"y", " y ", PLANE_WORDS}},
    {{"lon", " lon lng long longitude ", NULL}, {"lat", " lat latitude ", NULL}}};

static const char *option_of(const struct table_options *options, bool degrees, int axis) {
    const char *given[2][2] = {{options->x, options->y}, {options->lon, options->lat}};
    return given[degrees][axis];
}

// From 0, if the option is a number.
static int column_number(const char *option) {
    size_t digits = option ? strspn(option, "0123456789") : 0;
    return digits > 0 && digits < 9 && !option[digits] ? (int)strtol(option, NULL, 10) - 1
                                                       : NO_COLUMN;
}

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || (c & 0x80);
}

// Words part at signs and at capitals: stop_lat, Latitude (deg), PosX.
static enum match match_words(const char *cell, const struct axis *axis) {
    int words = 0, named = 0;
    for (const char *at = cell; *at;) {
        char word[16] = " ";
        size_t size = 1;
        if (strncmp(at, "\u00a0", 2) == 0 || !is_letter(*at)) {
            at += is_letter(*at) ? 2 : 1;
            continue;
        }
        do {
            if (size < sizeof word - 2)
                word[size++] = (char)tolower((unsigned char)*at);
            at++;
        } while (is_letter(*at) && strncmp(at, "\u00a0", 2) != 0 &&
                 !(isupper((unsigned char)*at) && islower((unsigned char)at[-1])));
        word[size] = ' ';
        words++;
        if (strstr(axis->names, word))
            named++;
        else if (axis->company && !strstr(axis->company, word))
            return MATCH_NONE;
    }
    return named != 1 ? MATCH_NONE : words == 1 ? MATCH_WHOLE : MATCH_WORD;
}

// The columns of a row that best match an axis.
struct found {
    enum match match;
    int column, rival;
};

static struct found find_column(const struct table *table, int row, const struct axis *axis,
                                const char *option) {
    if (column_number(option) != NO_COLUMN)
        return (struct found){MATCH_WHOLE, column_number(option), NO_COLUMN};
    struct found found = {MATCH_NONE, NO_COLUMN, NO_COLUMN};
    for (int column = 0; column < table->rows[row].width; column++) {
        const char *cell = table_cell(table, row, column);
        enum match match = !option                   ? match_words(cell, axis)
                           : cell_says(cell, option) ? MATCH_WHOLE
                                                     : MATCH_NONE;
        if (match > found.match)
            found = (struct found){match, column, NO_COLUMN};
        else if (match && match == found.match)
            found.rival = column;
    }
    return found;
}

static int count_numbers(const struct table *table, int row, const int *axes) {
    return row >= table->count ? 0
                               : numeral_is_number(table_cell(table, row, axes[0])) +
                                     numeral_is_number(table_cell(table, row, axes[1]));
}

static bool may_be(const struct table_options *options, bool degrees) {
    if (options->lat || options->lon || options->x || options->y)
        return degrees == (options->lat || options->lon);
    return true;
}

// Takes the best of the first rows. Where a file has both kinds of column, the metric decides, and
// without one the degrees do, since they give metres.
static void find_header(const struct table *table, const struct table_options *options,
                        struct columns *best, struct found *axes) {
    const bool wants_plane = options->has_metric && options->metric != METRIC_GREAT_CIRCLE;
    for (int row = 0; row < MIN(table->count, MAX_HEADER_ROW); row++) {
        for (int degrees = 0; degrees < 2; degrees++) {
            struct found found[2];
            for (int i = 0; i < 2; i++)
                found[i] =
                    find_column(table, row, &AXES[degrees][i], option_of(options, degrees, i));
            if (!may_be(options, degrees) || !found[0].match || !found[1].match)
                continue;
            struct columns columns = {.header = row,
                                      .first = row + 1,
                                      .axes = {found[0].column, found[1].column},
                                      .degrees = degrees};
            columns.score = SCORE_NUMBERS * (count_numbers(table, row + 1, columns.axes) == 2) +
                            SCORE_MATCH * (int)MIN(found[0].match, found[1].match) +
                            SCORE_DEGREES * (degrees != wants_plane);
            if (columns.score > best->score) {
                *best = columns;
                memcpy(axes, found, sizeof found);
            }
        }
        if (best->score >= SCORE_NUMBERS)
            return;
    }
}

static bool refuse_rivals(const struct table *table, const struct table_options *options,
                          const struct columns *columns, const struct found *axes,
                          struct error *error) {
    for (int i = 0; i < 2; i++) {
        const char *name = AXES[columns->degrees][i].option;
        const struct found *found = &axes[i];
        if (found->rival != NO_COLUMN)
            return error_set(error, ERROR_INVALID,
                             "row %d: column %d (%s) and column %d (%s) could each be %s: choose "
                             "one, as in %s%s=%d",
                             table->rows[columns->header].number, found->column + 1,
                             text_quoted(table_cell(table, columns->header, found->column)).text,
                             found->rival + 1,
                             text_quoted(table_cell(table, columns->header, found->rival)).text,
                             name, options->dashes, name, found->column + 1);
    }
    return true;
}

// Names the first row that has several cells, which is likely the header.
static bool refuse_nameless(const struct table *table, const struct table_options *options,
                            struct error *error) {
    int row = 0;
    while (row < MIN(table->count, MAX_HEADER_ROW) && table_filled_width(table, row) < 2)
        row++;
    row = row < MIN(table->count, MAX_HEADER_ROW) ? row : 0;
    char cells[2 * MAX_EXCERPT] = "";
    for (int i = 0, size = 0; i < table->rows[row].width && size < (int)sizeof cells; i++)
        size += snprintf(cells + size, sizeof cells - size, "%s%s", i > 0 ? ", " : "",
                         table_cell(table, row, i));
    const int number = table->rows[row].number;
    for (int i = 0; i < 4; i++) {
        const char *option = option_of(options, i / 2, i % 2);
        if (option && !find_column(table, row, NULL, option).match)
            return error_set(error, ERROR_INVALID,
                             "%s is %s, but row %d has no such column: it has %s",
                             AXES[i / 2][i % 2].option, text_quoted(option).text, number,
                             text_quoted(cells).text);
    }
    const char *dashes = options->dashes;
    return error_set(error, ERROR_INVALID,
                     "row %d (%s) does not say which columns hold the coordinates: call them lat "
                     "and lon, or x and y, or give their names or numbers as %slat= and %slon=, or "
                     "%sx= and %sy=",
                     number, text_quoted(cells).text, dashes, dashes, dashes, dashes);
}

// For columns that are known by number. Above the stops there may be titles, each of one cell, and
// then one header if `may_have_header`. Anything else there could be a stop, and is not passed
// over.
static void find_first_stop(const struct table *table, bool may_have_header,
                            struct columns *columns) {
    int row = 0;
    while (row < MIN(table->count, MAX_HEADER_ROW) && table_filled_width(table, row) < 2 &&
           count_numbers(table, row, columns->axes) == 0)
        row++;
    const bool has_header = may_have_header && row < table->count &&
                            count_numbers(table, row, columns->axes) == 0 &&
                            !cell_is_blank(table_cell(table, row, columns->axes[0])) &&
                            !cell_is_blank(table_cell(table, row, columns->axes[1]));
    columns->header = has_header ? row : NO_ROW;
    columns->first = row + has_header;
    columns->score =
        SCORE_BARE + SCORE_NUMBERS * (count_numbers(table, columns->first, columns->axes) == 2);
}

static bool find_axes(const struct table *table, const struct table_options *options,
                      struct columns *columns, struct error *error) {
    const bool degrees = options->lat || options->lon, plane = options->x || options->y;
    if (degrees && plane)
        return error_set(error, ERROR_INVALID, "give either lat and lon, or x and y, not both");
    const struct columns numbered = {.axes = {column_number(option_of(options, degrees, 0)),
                                              column_number(option_of(options, degrees, 1))},
                                     .degrees = degrees};
    if (numbered.axes[0] != NO_COLUMN && numbered.axes[1] != NO_COLUMN) {
        *columns = numbered;
        find_first_stop(table, true, columns);
        return true;
    }
    struct found axes[2] = {0};
    find_header(table, options, columns, axes);
    if (columns->score > 0)
        return refuse_rivals(table, options, columns, axes, error);

    *columns = (struct columns){.axes = {0, 1}};
    find_first_stop(table, false, columns);
    if (!degrees && !plane && columns->score > SCORE_NUMBERS &&
        table_filled_width(table, columns->first) == 2)
        return true;
    columns->score = 0;
    return refuse_nameless(table, options, error);
}

static bool find_id(const struct table *table, const struct table_options *options,
                    struct columns *columns, struct error *error) {
    const char *names[] = {options->id ? options->id : "id", options->id ? NULL : "name", NULL};
    columns->id = column_number(options->id);
    for (int i = 0; names[i] && columns->id == NO_COLUMN && columns->header != NO_ROW; i++)
        columns->id = find_column(table, columns->header, NULL, names[i]).column;
    const int row = columns->header != NO_ROW ? columns->header : columns->first;
    if (!options->id || row >= table->count ||
        (columns->id != NO_COLUMN && columns->id < table->rows[row].width))
        return true;
    return error_set(error, ERROR_INVALID, "id is %s, but row %d has no such column",
                     text_quoted(options->id).text, table->rows[row].number);
}

bool columns_find(const struct table *table, const struct table_options *options,
                  struct columns *columns, struct error *error) {
    *columns = (struct columns){0};
    if (table->count == 0)
        return error_set(error, ERROR_INVALID, "the file is empty");
    if (!find_axes(table, options, columns, error))
        return false;
    if (columns->axes[0] == columns->axes[1])
        return error_set(error, ERROR_INVALID, "both coordinates would come from column %d",
                         columns->axes[0] + 1);
    return find_id(table, options, columns, error);
}
