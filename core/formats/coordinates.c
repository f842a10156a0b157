#include "core/formats/coordinates.h"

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

// The first cell that reads in one way alone settles the mark. If all are like 1,234, the custom
// that goes with the delimiter does, unless they go against it.
static bool find_decimal(struct sheet *sheet, const char *dashes, struct error *error) {
    struct dialect *dialect = &sheet->dialect;
    const char custom = dialect->delimiter == ';' ? ',' : '.';
    int doubt = -1;
    dialect->decimal = '.';
    for (int i = 0; i < 2 * sheet->instance.n; i++) {
        const char *cell = cell_of(sheet, i / 2, i % 2);
        if (!strpbrk(cell, ".,"))
            continue;
        double number = 0;
        const bool by_point = numeral_read(cell, '.', &number);
        const bool by_comma = numeral_read(cell, ',', &number);
        if (by_point != by_comma || sheet->columns.degrees) {
            dialect->decimal = (sheet->columns.degrees ? !strchr(cell, ',') : by_point) ? '.' : ',';
            return true;
        }
        if (by_point && strchr(cell, custom))
            dialect->decimal = custom;
        else if (by_point && doubt < 0)
            doubt = i;
    }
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

static bool read_cell(const struct sheet *sheet, int stop, int axis, double *number,
                      struct error *error) {
    const char *cell = cell_of(sheet, stop, axis);
    if (cell_is_blank(cell))
        error_set(error, ERROR_INVALID, "the cell is empty: fill it in, or delete the row");
    else if (sheet->columns.degrees ? read_degrees(cell, axis, number, error)
                                    : read_plane(cell, sheet->dialect.decimal, number, error))
        return true;
    return blame_cell(sheet, stop, axis, error);
}

// Degrees are in range, in either order, and have fractions. Drawings and drawn instances are told
// from them by lying about the origin or reaching out from it, where the globe has only sea. (0, 0)
// itself is no evidence, since it is also what a failed address search gives.
static bool look_like_degrees(const struct point *points, int n) {
    const double sea = 4, near_origin = 0.25;
    struct point low = {INFINITY, INFINITY}, size = {0, 0};
    bool fractions = false;
    for (const struct point *at = points; at < points + n; at++) {
        if (at->x == 0 && at->y == 0)
            continue;
        low = (struct point){fmin(low.x, at->x), fmin(low.y, at->y)};
        size = (struct point){fmax(size.x, fabs(at->x)), fmax(size.y, fabs(at->y))};
        fractions |= 4 * at->x != floor(4 * at->x) || 4 * at->y != floor(4 * at->y);
    }
    const bool from_origin =
        low.x >= 0 && low.y >= 0 && low.x <= near_origin * size.x && low.y <= near_origin * size.y;
    const double larger = fmax(size.x, size.y), smaller = fmin(size.x, size.y);
    return fractions && larger <= 180 && smaller <= 90 && larger > sea && !from_origin;
}

static bool refuse_degrees(const struct sheet *sheet, const char *dashes, struct error *error) {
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
    const bool sums = last >= 2 && fabs(points[last].x - sum.x) < 1e-6 * fabs(sum.x) &&
                      fabs(points[last].y - sum.y) < 1e-6 * fabs(sum.y);
    if (!sums || (last < FEW_STOPS && !labelled))
        return true;
    return error_set(
        error, ERROR_INVALID,
        "row %d is the sum of the rows above it: delete it, or move it up if it is a stop",
        sheet->table.rows[row].number);
}

bool coordinates_read(struct sheet *sheet, const struct table_options *options,
                      const struct reading *reading, struct error *error) {
    struct instance *instance = &sheet->instance;
    if (options->has_metric)
        instance->metric = options->metric;
    else if (sheet->columns.degrees)
        instance->metric = METRIC_GREAT_CIRCLE;
    if (sheet->columns.degrees && instance->metric != METRIC_GREAT_CIRCLE)
        return error_set(error, ERROR_INVALID,
                         "metric %s is for x and y, but the table has latitudes and longitudes",
                         metric_name(instance->metric));
    sheet->columns.degrees = instance->metric == METRIC_GREAT_CIRCLE;

    sheet->dialect.decimal = options->decimal;
    if (!options->decimal && !find_decimal(sheet, options->dashes, error))
        return false;
    struct point *points = ARENA_NEW(reading->arena, struct point, instance->n);
    if (!points)
        return error_no_memory(error);
    instance->points = points;
    for (int stop = 0; stop < instance->n; stop++)
        if (!read_cell(sheet, stop, 0, &points[stop].x, error) ||
            !read_cell(sheet, stop, 1, &points[stop].y, error) ||
            (stop % 4096 == 4095 && !reading_goes_on(reading->budget, error)))
            return false;
    if (!check_no_total(sheet, error))
        return false;
    return sheet->columns.degrees || options->has_metric ||
           !look_like_degrees(points, instance->n) || refuse_degrees(sheet, options->dashes, error);
}
