#include "tools/tour/optima.h"

#include "core/formats/csv.h"
#include "core/formats/numeral.h"
#include "core/formats/text.h"
#include "core/formats/tsplib.h"
#include "core/problem/tour.h"
#include "tools/tour/files.h"

#include <math.h>
#include <string.h>

static int column_of(const struct table *table, int row, const char *name) {
    for (int column = 0; column < table->rows[row].width; column++)
        if (cell_says(table_cell(table, row, column), name))
            return column;
    return -1;
}

// 2,085 and 2.085 each have two meanings.
static bool read_length(const char *cell, double *length) {
    const char *mark = strpbrk(cell, ".,");
    return !(mark && strspn(mark + 1, "0123456789") == 3) &&
           numeral_read(cell, mark ? *mark : '.', length) && *length >= 0;
}

static bool find_row(const struct table *table, int header, const char *name, double *optimum,
                     struct error *error) {
    const int names = column_of(table, header, "name"),
              optima = column_of(table, header, "optimum");
    for (int row = header + 1; row < table->count; row++) {
        const char *cell = table_cell(table, row, optima);
        if (cell_says(table_cell(table, row, names), name) && !cell_is_blank(cell))
            return read_length(cell, optimum) ||
                   error_set(error, ERROR_INVALID,
                             "row %d: the optimum %s must be a number with no mark for thousands",
                             table->rows[row].number, text_quoted(cell).text);
    }
    return true;
}

static bool look_up(struct span bytes, const char *name, struct arena *arena, double *optimum,
                    struct error *error) {
    size_t size = span_size(bytes);
    const char *text = bytes.begin + text_mark_size(bytes.begin, size);
    size -= text - bytes.begin;
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        struct table table = {0};
        const bool whole = csv_read(text, size, *delimiter, INT_MAX,
                                    &(struct reading){.arena = arena}, &table, error);
        for (int row = 0; row < table.count; row++)
            if (column_of(&table, row, "name") >= 0 && column_of(&table, row, "optimum") >= 0)
                return whole && find_row(&table, row, name, optimum, error);
    }
    return error_set(error, ERROR_INVALID, "it must be UTF-8, with the columns name and optimum");
}

bool optimum_find(const char *path, const struct instance *instance, struct arena *arena,
                  double *optimum, struct error *error) {
    const char *file = basename(path);
    const char *name = arena_print(arena, "%.*s", stem_length(file), file);
    const char *list = arena_print(arena, "%.*soptima.csv", (int)(file - path), path);
    const char *tour_path = reference_tour_path(path, arena);
    if (arena->failed)
        return error_no_memory(error);
    struct span text;
    *optimum = NAN;
    if (file_exists(list) &&
        !(input_load(list, arena, &text, error) &&
          (look_up(text, name, arena, optimum, error) || error_prefix(error, "%s", list))))
        return false;
    if (!isnan(*optimum) || !file_exists(tour_path))
        return true;
    if (!input_load(tour_path, arena, &text, error))
        return false;
    const int *tour = tsplib_read_tour(text.begin, span_size(text), instance->n, arena, error);
    if (!tour)
        return error_prefix(error, "%s", tour_path);
    *optimum = tour_length(instance, tour);
    return true;
}
