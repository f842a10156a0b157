#include "core/formats/coordinates.h"

#include "core/formats/degrees.h"
#include "core/formats/numeral.h"
#include "core/formats/text.h"

#include <math.h>
#include <string.h>

static const char *cell_of(const struct sheet *sheet, int stop, int axis) {
    return table_cell(&sheet->table, sheet->rows[stop], sheet->columns.axes[axis]);
}

// Puts the cell's place before the message.
static bool blame_cell(const struct sheet *sheet, int stop, int axis, struct error *error) {
    const int column = sheet->columns.axes[axis];
    char room[24];
    return error_prefix(error, "row %d, column %d (%s)",
                        sheet->table.rows[sheet->rows[stop]].number, column + 1,
                        text_quoted(sheet_column_name(sheet, column, &room)).text);
}

// The mark that a cell proves, or 0.
static char decimal_of(const char *cell, bool degrees) {
    if (!strpbrk(cell, ".,")) {
        // Swiss thousands. An apostrophe before the digits only marks the cell as text.
        cell += strcspn(cell, "0123456789");
        return strchr(cell, '\'') || strstr(cell, "\u2019") ? '.' : 0;
    }
    if (degrees)
        return strchr(cell, ',') ? ',' : '.';
    double number = 0;
    const bool by_point = numeral_read(cell, '.', &number);
    return by_point == numeral_read(cell, ',', &number) ? 0 : by_point ? '.' : ',';
}

// The first cell that reads in one way alone settles the mark. If all are like 1,234, the custom
// that goes with the delimiter does, unless they go against it, or stand among numbers like 850 as
// thousands would.
static bool find_decimal(struct sheet *sheet, const char *dashes, struct error *error) {
    const char custom = sheet->dialect.delimiter == ';' ? ',' : '.';
    int by_custom = -1, against_custom = -1; // the first such cells
    bool hundreds = false;
    for (int i = 0; i < 2 * sheet->instance.n; i++) {
        const char *cell = cell_of(sheet, i / 2, i % 2);
        sheet->dialect.decimal = decimal_of(cell, sheet->columns.degrees);
        if (sheet->dialect.decimal)
            return true;
        double number = 0;
        if (!strpbrk(cell, ".,")) {
            hundreds |= strspn(cell + (*cell == '-'), "0123456789") == 3;
        } else if (numeral_read(cell, '.', &number)) {
            int *first = strchr(cell, custom) ? &by_custom : &against_custom;
            *first = *first < 0 ? i : *first;
        }
    }
    sheet->dialect.decimal = custom;
    const int doubt = against_custom < 0 && hundreds ? by_custom : against_custom;
    if (doubt < 0)
        return true;
    error_set(error, ERROR_INVALID,
              "%s could have decimals or thousands: say which mark is the decimal one, with "
              "%sdecimal=point or %sdecimal=comma",
              text_quoted(cell_of(sheet, doubt / 2, doubt % 2)).text, dashes, dashes);
    return blame_cell(sheet, doubt / 2, doubt % 2, error);
}

static bool read_degrees(const char *cell, int axis, double *number, struct error *error) {
    const int bound = axis == 0 ? 180 : 90;
    return (numeral_read_degrees(cell, axis == 0 ? "EW" : "NS", number) &&
            fabs(*number) <= bound) ||
           error_set(error, ERROR_INVALID, "a %s must be decimal degrees from -%d to %d, but is %s",
                     axis == 0 ? "longitude" : "latitude", bound, bound, text_quoted(cell).text);
}

static bool read_plane(const char *cell, char decimal, double *number, struct error *error) {
    if (numeral_read(cell, decimal, number) && fabs(*number) <= MAX_MAGNITUDE)
        return true;
    if (numeral_read(cell, decimal == '.' ? ',' : '.', number) && fabs(*number) <= MAX_MAGNITUDE)
        return error_set(error, ERROR_INVALID,
                         "%s does not go with the decimal %s of the other cells: write all alike",
                         text_quoted(cell).text, decimal == '.' ? "point" : "comma");
    return error_set(error, ERROR_INVALID,
                     "a coordinate must be a number from -1e100 to 1e100, but is %s",
                     text_quoted(cell).text);
}

static bool check_unit(const char *cell, const char *unit, struct error *error) {
    return numeral_unit(cell) == unit ||
           error_set(error, ERROR_INVALID,
                     "%s is not in the unit of the first stop, which has %s: write all alike",
                     text_quoted(cell).text, *unit ? unit : "none");
}

static bool read_cell(const struct sheet *sheet, int stop, int axis, const char *unit,
                      double *number, struct error *error) {
    const char *cell = cell_of(sheet, stop, axis);
    if (cell_is_blank(cell))
        error_set(error, ERROR_INVALID, "the cell is empty: fill it in, or delete the row");
    else if (sheet->columns.degrees ? read_degrees(cell, axis, number, error)
                                    : read_plane(cell, sheet->dialect.decimal, number, error) &&
                                          check_unit(cell, unit, error))
        return true;
    return blame_cell(sheet, stop, axis, error);
}

static bool read_points(struct sheet *sheet, const struct reading *reading, struct error *error) {
    struct point *points = ARENA_NEW(reading->arena, struct point, sheet->instance.n);
    if (!points)
        return error_no_memory(error);
    sheet->instance.points = points;
    const char *unit = numeral_unit(cell_of(sheet, 0, 0));
    for (int stop = 0; stop < sheet->instance.n; stop++)
        if (!read_cell(sheet, stop, 0, unit, &points[stop].x, error) ||
            !read_cell(sheet, stop, 1, unit, &points[stop].y, error) ||
            (stop % 4096 == 4095 && !reading_goes_on(reading->budget, error)))
            return false;
    return true;
}

static bool check_not_degrees(const struct sheet *sheet, const char *dashes, struct error *error) {
    char room[24];
    if (heading_rules_out_degrees(sheet_column_name(sheet, sheet->columns.axes[0], &room)) ||
        *numeral_unit(cell_of(sheet, 0, 0)) ||
        !points_look_like_degrees(sheet->instance.points, sheet->instance.n))
        return true;
    const int x = sheet->columns.axes[0] + 1, y = sheet->columns.axes[1] + 1;
    return error_set(error, ERROR_INVALID,
                     "row %d: columns %d and %d (x and y) look like degrees. If they are longitude "
                     "and latitude, say %smetric=great_circle; if latitude and longitude, %slat=%d "
                     "and %slon=%d; if points on a plane, %smetric=euclidean",
                     sheet->table.rows[sheet->rows[0]].number, x, y, dashes, dashes, x, dashes, y,
                     dashes);
}

// A last row that sums the others is a spreadsheet's total. Among a few stops it could be chance,
// as with the corners of a rectangle, so there it must say so too.
static bool check_no_total(const struct sheet *sheet, struct error *error) {
    enum { FEW_STOPS = 8 };
    const double rounding = 1e-3; // a sheet sums more decimals than it shows
    const struct point *points = sheet->instance.points;
    const int last = sheet->instance.n - 1, row = sheet->rows[last];
    struct point sum = {0, 0};
    for (int stop = 0; stop < last; stop++)
        sum = (struct point){sum.x + points[stop].x, sum.y + points[stop].y};
    bool labelled = false;
    for (int column = 0; column < sheet->width; column++) {
        const char *cell = table_cell(&sheet->table, row, column);
        labelled |= strcasestr(cell, "total") || strcasestr(cell, "sum");
    }
    const bool sums = last >= 2 && fabs(points[last].x - sum.x) < rounding * fabs(sum.x) &&
                      fabs(points[last].y - sum.y) < rounding * fabs(sum.y);
    if (!sums || (last < FEW_STOPS && !labelled))
        return true;
    return error_set(
        error, ERROR_INVALID,
        "row %d is the sum of the rows above it: delete it, or move it up if it is a stop",
        sheet->table.rows[row].number);
}

static bool find_metric(struct sheet *sheet, const struct table_options *options,
                        struct error *error) {
    struct columns *columns = &sheet->columns;
    const enum metric usual = columns->degrees ? METRIC_GREAT_CIRCLE : METRIC_EUCLIDEAN;
    const enum metric metric = options->has_metric ? options->metric : usual;
    if (columns->degrees && metric != METRIC_GREAT_CIRCLE)
        return error_set(error, ERROR_INVALID,
                         "metric %s is for x and y, but the table has latitudes and longitudes: to "
                         "take them as points on a plane, give them as %sx=%d and %sy=%d",
                         metric_name(metric), options->dashes, columns->axes[0] + 1,
                         options->dashes, columns->axes[1] + 1);
    sheet->instance.metric = metric;
    columns->degrees = metric == METRIC_GREAT_CIRCLE;
    return true;
}

bool coordinates_read(struct sheet *sheet, const struct table_options *options,
                      const struct reading *reading, struct error *error) {
    sheet->dialect.decimal = options->decimal;
    return find_metric(sheet, options, error) &&
           (options->decimal || find_decimal(sheet, options->dashes, error)) &&
           read_points(sheet, reading, error) && check_no_total(sheet, error) &&
           (sheet->columns.degrees || options->has_metric ||
            check_not_degrees(sheet, options->dashes, error));
}
