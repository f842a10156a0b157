#include "tools/tour/scores.h"

#include "core/base/macros.h"
#include "core/formats/csv.h"

#include <math.h>
#include <string.h>

enum { COUNT_OF, LENGTH, REFERENCE, GAP, WORST, REACHED, BOUND, CUT, CPU, WALL, COLUMNS };

static const struct column {
    const char *heading, *field; // in the table, and in CSV
    int width, decimals;         // lengths have as many as fit
} COLUMN[COLUMNS] = {
    [COUNT_OF] = {"count", "count", 5, 0},
    [LENGTH] = {"length", "length", 10, -1},
    [REFERENCE] = {"reference", "reference", 10, -1},
    [GAP] = {"gap %", "gap_percent", 8, 4},
    [WORST] = {"worst %", "worst_gap_percent", 8, 4},
    [REACHED] = {"reached", "reached", 7, 0},
    [BOUND] = {"bound %", "bound_gap_percent", 8, 4},
    [CUT] = {"cut", "cut_short", 3, 0},
    [CPU] = {"CPU ms", "cpu_ms", 9, 2},
    [WALL] = {"wall ms", "wall_ms", 9, 2},
};

void score_add(struct score *sum, const struct score *part) {
    if (part->gaps && (!sum->gaps || part->worst_gap > sum->worst_gap))
        sum->worst_gap = part->worst_gap;
    sum->count += part->count;
    sum->cut_short += part->cut_short;
    sum->referenced += part->referenced;
    sum->reached += part->reached;
    sum->gaps += part->gaps;
    sum->length += part->length;
    sum->reference += part->reference;
    sum->gap += part->gap;
    sum->bound_gap += part->bound_gap;
    sum->cpu += part->cpu;
    sum->wall += part->wall;
}

static bool is_shown(const struct layout *layout, int column) {
    return column != BOUND || layout->grid->variants[0].request.bound;
}

static void write_names(const struct layout *layout, const char *name, const char *const *values,
                        struct buffer *out) {
    const struct grid *grid = layout->grid;
    if (layout->csv)
        csv_write_cell(out, name, &(struct dialect){.delimiter = ',', .decimal = '.'});
    else
        buffer_format(out, "%-*s", layout->name_width, name);
    for (int column = 0; column < grid->column_count; column++) {
        size_t width = strlen(grid->columns[column]);
        for (int i = 0; i < grid->count; i++)
            width = MAX(width, strlen(grid->variants[i].values[column]));
        buffer_format(out, "%s%-*s", layout->csv ? "," : "  ", layout->csv ? 0 : (int)width,
                      values[column]);
    }
}

void scores_header(const struct layout *layout, struct buffer *out) {
    write_names(layout, "source", layout->grid->columns, out);
    for (int i = 0; i < COLUMNS; i++) {
        if (is_shown(layout, i) && layout->csv)
            buffer_format(out, ",%s", COLUMN[i].field);
        else if (is_shown(layout, i))
            buffer_format(out, " %*s", COLUMN[i].width, COLUMN[i].heading);
    }
    buffer_text(out, "\n");
}

static void write_number(const struct layout *layout, const struct column *column, double value,
                         struct buffer *out) {
    const int decimals = column->decimals >= 0 ? column->decimals : value < 1e4 ? 4 : 0;
    if (layout->csv && isnan(value))
        buffer_text(out, ",");
    else if (layout->csv)
        buffer_format(out, ",%.*g", column->decimals > 0 ? 6 : 12, value);
    else if (isnan(value))
        buffer_format(out, " %*s", column->width, "-");
    else
        buffer_format(out, " %*.*f", column->width, decimals, fabs(value) < 5e-5 ? 0 : value);
}

void scores_row(const struct layout *layout, const char *name, const struct variant *variant,
                const struct score *score, struct buffer *out) {
    const double values[COLUMNS] = {
        [COUNT_OF] = score->count,
        [LENGTH] = score->length / score->count,
        [REFERENCE] = score->referenced == score->count ? score->reference / score->count : NAN,
        [GAP] = score->gaps ? 100 * score->gap / score->gaps : NAN,
        [WORST] = score->gaps ? 100 * score->worst_gap : NAN,
        [REACHED] = score->referenced ? (double)score->reached : NAN,
        [BOUND] = 100 * score->bound_gap / score->count,
        [CUT] = score->cut_short,
        [CPU] = 1e3 * score->cpu / score->count,
        [WALL] = 1e3 * score->wall / score->count,
    };
    write_names(layout, name, variant->values, out);
    for (int i = 0; i < COLUMNS; i++)
        if (is_shown(layout, i))
            write_number(layout, &COLUMN[i], values[i], out);
    buffer_text(out, "\n");
}
