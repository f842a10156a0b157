#include "core/formats/columns.h"

#include "core/base/macros.h"
#include "core/formats/numeral.h"
#include "core/formats/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const struct table *table;
    const struct table_options *options;
    int head_rows; // those among which the header must be
    struct error *error;
};

// The column of a row that best fits a role, and another that fits as well.
struct choice {
    enum match match;
    int column, rival;
};

static enum role role_of(bool degrees, int axis) {
    return (degrees ? ROLE_LON : ROLE_X) + axis;
}

static bool is_given(const struct table_options *options, bool degrees) {
    return options->columns[role_of(degrees, 0)] || options->columns[role_of(degrees, 1)];
}

// From 0, if the option is a number.
static int column_number(const char *option) {
    const size_t digits = option ? strspn(option, "0123456789") : 0;
    return digits > 0 && digits < 9 && !option[digits] ? (int)strtol(option, NULL, 10) - 1
                                                       : NO_COLUMN;
}

// By the option if there is one, and otherwise by the role.
static struct choice choose(const struct table *table, int row, const char *option,
                            enum role role) {
    struct choice best = {MATCH_NONE, NO_COLUMN, NO_COLUMN};
    const int numbered = column_number(option);
    if (numbered != NO_COLUMN)
        return numbered < table->rows[row].width ? (struct choice){MATCH_WHOLE, numbered, NO_COLUMN}
                                                 : best;
    for (int column = 0; column < table->rows[row].width; column++) {
        const char *cell = table_cell(table, row, column);
        const enum match match = !option                   ? heading_match(cell, role)
                                 : cell_says(cell, option) ? MATCH_WHOLE
                                                           : MATCH_NONE;
        if (match > best.match)
            best = (struct choice){match, column, NO_COLUMN};
        else if (match && match == best.match)
            best.rival = column;
    }
    return best;
}

static int find_named(const struct table *table, int row, const char *option) {
    return choose(table, row, option, ROLES).column;
}

static int count_numbers(const struct table *table, int row, const int *axes) {
    return row >= table->count ? 0
                               : numeral_is_number(table_cell(table, row, axes[0])) +
                                     numeral_is_number(table_cell(table, row, axes[1]));
}

static int score_first_stop(const struct table *table, const struct columns *columns) {
    return SCORE_FOUND + SCORE_NUMBERS * (count_numbers(table, columns->first, columns->axes) == 2);
}

static struct excerpt show_row(const struct table *table, int row) {
    char cells[2 * MAX_EXCERPT] = "";
    for (int i = 0, size = 0; i < table->rows[row].width && size < (int)sizeof cells; i++)
        size += snprintf(cells + size, sizeof cells - size, "%s%s", i > 0 ? ", " : "",
                         table_cell(table, row, i));
    return text_quoted(cells);
}

// That the row has the column which an option names, if it is given.
static bool check_option(const struct search *search, int row, const char *name,
                         const char *option) {
    return !option || find_named(search->table, row, option) != NO_COLUMN ||
           error_set(search->error, ERROR_INVALID,
                     "%s is %s, but row %d has no such column: it has %s", name,
                     text_quoted(option).text, search->table->rows[row].number,
                     show_row(search->table, row).text);
}

static bool check_options(const struct search *search, int row) {
    for (enum role role = 0; role < ROLES; role++)
        if (!check_option(search, row, ROLE_NAMES[role], search->options->columns[role]))
            return false;
    return true;
}

// Scores 0 if the row has no such pair of columns. Of both pairs, degrees are wanted unless the
// metric is planar, since they give metres.
static struct columns try_header(const struct search *search, int row, bool degrees) {
    const struct table_options *options = search->options;
    struct columns columns = {.header = row, .first = row + 1, .degrees = degrees};
    enum match match = is_given(options, !degrees) ? MATCH_NONE : MATCH_WHOLE;
    for (int axis = 0; match && axis < 2; axis++) {
        const enum role role = role_of(degrees, axis);
        const struct choice choice = choose(search->table, row, options->columns[role], role);
        columns.axes[axis] = choice.column;
        match = MIN(match, choice.match);
    }
    const bool wants_degrees = !options->has_metric || options->metric == METRIC_GREAT_CIRCLE;
    if (match)
        columns.score = score_first_stop(search->table, &columns) +
                        (match == MATCH_WHOLE ? SCORE_EXACT : SCORE_NAMED) +
                        SCORE_WANTED * (degrees == wants_degrees);
    return columns;
}

// The first that has numbers below it, or else the best.
static struct columns find_header(const struct search *search) {
    struct columns best = {0};
    for (int row = 0; row < search->head_rows && best.score < SCORE_NUMBERS; row++) {
        for (int degrees = 0; degrees < 2; degrees++) {
            const struct columns columns = try_header(search, row, degrees);
            best = columns.score > best.score ? columns : best;
        }
    }
    return best;
}

static bool check_no_rival(const struct search *search, const struct columns *columns, int axis) {
    const struct table *table = search->table;
    const enum role role = role_of(columns->degrees, axis);
    const int row = columns->header;
    const struct choice choice = choose(table, row, search->options->columns[role], role);
    return choice.rival == NO_COLUMN ||
           error_set(search->error, ERROR_INVALID,
                     "row %d: column %d (%s) and column %d (%s) could each be %s: choose one, as "
                     "in %s%s=%d",
                     table->rows[row].number, choice.column + 1,
                     text_quoted(table_cell(table, row, choice.column)).text, choice.rival + 1,
                     text_quoted(table_cell(table, row, choice.rival)).text, ROLE_NAMES[role],
                     search->options->dashes, ROLE_NAMES[role], choice.column + 1);
}

// A sheet that was sorted with its header has stops above that, which must not pass for a title.
static bool check_no_stop_above(const struct search *search, const struct columns *columns) {
    const struct table *table = search->table;
    for (int row = 0; row < columns->header; row++)
        if (count_numbers(table, row, columns->axes) == 2)
            return error_set(search->error, ERROR_INVALID,
                             "row %d (%s) could be a stop, but the header is row %d: move it below "
                             "that, or delete it",
                             table->rows[row].number, show_row(table, row).text,
                             table->rows[columns->header].number);
    return true;
}

// One cell, which could not be a stop, even one with the wrong delimiter.
static bool is_title(const struct table *table, int row) {
    const char *cell = table_cell(table, row, 0);
    return table_filled_width(table, row) < 2 && !numeral_is_number(cell) &&
           (cell[strspn(cell, "0123456789+-.,;| \t")] || !strpbrk(cell, "0123456789"));
}

static int count_titles(const struct search *search) {
    int row = 0;
    while (row < search->head_rows && row + 1 < search->table->count &&
           is_title(search->table, row))
        row++;
    return row;
}

// Two different words. `NA,NA` is a stop whose place is missing.
static bool could_be_header(const struct table *table, int row, const int *axes) {
    const char *x = table_cell(table, row, axes[0]), *y = table_cell(table, row, axes[1]);
    return count_numbers(table, row, axes) == 0 && !cell_is_blank(x) && !cell_is_blank(y) &&
           strcmp(x, y) != 0;
}

// pandas heads nameless columns 0, 1, 2, with a blank over its index. A stop could say that too,
// but not in a file whose numbers have decimals.
static bool check_not_column_numbers(const struct search *search, const struct columns *columns) {
    const struct table *table = search->table;
    const int row = columns->first;
    if (columns->header != NO_ROW || row + 1 == table->count)
        return true;
    const int index = !*table_cell(table, row, 0);
    bool counts = true;
    for (int i = 0; counts && i < 2; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", columns->axes[i] - index);
        counts = strcmp(table_cell(table, row, columns->axes[i]), number) == 0 &&
                 (index || strchr(table_cell(table, row + 1, columns->axes[i]), '.'));
    }
    return !counts ||
           error_set(search->error, ERROR_INVALID,
                     "row %d (%s) could be a stop or the columns' numbers: put names such as x and "
                     "y in their place, or write a stop with decimals, as in 1.0",
                     table->rows[row].number, show_row(table, row).text);
}

// Both columns are given by number, so a header may say anything.
static bool find_numbered(const struct search *search, struct columns *columns) {
    const int row = count_titles(search);
    const bool has_header = could_be_header(search->table, row, columns->axes);
    columns->header = has_header ? row : NO_ROW;
    columns->first = row + has_header;
    columns->score = score_first_stop(search->table, columns);
    return check_options(search, row) && check_not_column_numbers(search, columns);
}

// With no header, there must be two columns of numbers and no more.
static bool find_bare(const struct search *search, struct columns *columns) {
    const struct table *table = search->table;
    const int row = count_titles(search);
    *columns = (struct columns){.header = NO_ROW, .first = row, .axes = {0, 1}};
    if (!check_options(search, row))
        return false;
    if (!is_given(search->options, true) && !is_given(search->options, false) &&
        count_numbers(table, row, columns->axes) == 2 && table_filled_width(table, row) == 2) {
        columns->score = score_first_stop(table, columns);
        return check_not_column_numbers(search, columns);
    }
    const char *dashes = search->options->dashes;
    return error_set(search->error, ERROR_INVALID,
                     "row %d (%s) does not say which columns hold the coordinates, one in each: "
                     "call them lat and lon, or x and y, or give their names or numbers as %slat= "
                     "and %slon=, or %sx= and %sy=",
                     table->rows[row].number, show_row(table, row).text, dashes, dashes, dashes,
                     dashes);
}

static bool find_axes(const struct search *search, struct columns *columns) {
    const struct table_options *options = search->options;
    const bool degrees = is_given(options, true);
    if (degrees && is_given(options, false))
        return error_set(search->error, ERROR_INVALID,
                         "give either lat and lon, or x and y, not both");
    *columns = (struct columns){.axes = {column_number(options->columns[role_of(degrees, 0)]),
                                         column_number(options->columns[role_of(degrees, 1)])},
                                .degrees = degrees};
    if (columns->axes[0] != NO_COLUMN && columns->axes[1] != NO_COLUMN)
        return find_numbered(search, columns);
    *columns = find_header(search);
    if (columns->score == 0)
        return find_bare(search, columns);
    return check_no_rival(search, columns, 0) && check_no_rival(search, columns, 1) &&
           check_no_stop_above(search, columns);
}

static bool find_id(const struct search *search, struct columns *columns) {
    const char *option = search->options->id;
    const int header = columns->header, row = header != NO_ROW ? header : columns->first;
    columns->id = option ? find_named(search->table, row, option) : NO_COLUMN;
    if (!option && header != NO_ROW) {
        const int id = find_named(search->table, header, "id");
        columns->id = id != NO_COLUMN ? id : find_named(search->table, header, "name");
    }
    return check_option(search, row, "id", option);
}

bool columns_find(const struct table *table, const struct table_options *options,
                  struct columns *columns, struct error *error) {
    const struct search search = {table, options, MIN(table->count, MAX_HEADER_ROW), error};
    *columns = (struct columns){0};
    if (table->count == 0)
        return error_set(error, ERROR_INVALID, "the file is empty");
    if (!find_axes(&search, columns))
        return false;
    if (columns->axes[0] == columns->axes[1])
        return error_set(error, ERROR_INVALID, "both coordinates would come from column %d",
                         columns->axes[0] + 1);
    return find_id(&search, columns);
}
