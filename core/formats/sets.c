#include "core/formats/sets.h"

#include <string.h>

// The words of a line before and after `output`.
struct shape {
    size_t numbers, nodes;
    bool has_tour;
};

static struct shape measure_line(struct scanner scanner) {
    struct shape shape = {0};
    while (scanner_in_line(&scanner)) {
        struct word word = scanner_whole_word(&scanner);
        if (shape.has_tour)
            shape.nodes++;
        else if (strcmp(word.text, "output") == 0)
            shape.has_tour = true;
        else
            shape.numbers++;
    }
    return shape;
}

static bool read_points(struct scanner *scanner, int n, struct arena *arena,
                        struct instance *instance, struct error *error) {
    struct point *points = ARENA_NEW(arena, struct point, n);
    if (!points)
        return error_no_memory(error);
    for (int i = 0; i < n; i++)
        if (!scanner_number(scanner, "a coordinate", &points[i].x, error) ||
            !scanner_number(scanner, "a coordinate", &points[i].y, error))
            return false;
    *instance = instance_of_points(points, n, METRIC_EUCLIDEAN);
    return true;
}

static bool read_matrix(struct scanner *scanner, int n, struct arena *arena,
                        struct instance *instance, struct error *error) {
    size_t cells = (size_t)n * n;
    double *matrix = ARENA_NEW(arena, double, cells);
    if (!matrix)
        return error_no_memory(error);
    for (size_t i = 0; i < cells; i++) {
        if (!scanner_number(scanner, "a cost", &matrix[i], error))
            return false;
        if (i % (n + 1) == 0)
            matrix[i] = 0;
        else if (matrix[i] < 0)
            return SCANNER_FAIL(scanner, error, "the cost from node %zu to %zu is below 0",
                                i / n + 1, i % n + 1);
    }
    *instance = instance_of_matrix(matrix, n);
    return true;
}

static bool read_reference(struct scanner *scanner, struct arena *arena, struct set_entry *entry,
                           struct error *error) {
    int n = entry->instance.n, last = 0;
    scanner_whole_word(scanner);
    entry->tour = scanner_tour(scanner, n, arena, error);
    if (!entry->tour || !scanner_stop(scanner, n, &last, error))
        return false;
    return last == entry->tour[0] ||
           SCANNER_FAIL(scanner, error, "the tour does not end with its first node");
}

bool set_read(struct scanner *scanner, int max_stops, struct arena *arena, struct set_entry *entry,
              struct error *error) {
    scanner_in_text(scanner);
    struct shape shape = measure_line(*scanner);
    if (shape.has_tour && shape.nodes < 2)
        return SCANNER_FAIL(scanner, error, "no closed tour follows \"output\"");
    size_t n = shape.has_tour ? shape.nodes - 1 : shape.numbers / 2;
    if (n > (size_t)max_stops)
        return error_set(error, ERROR_LIMIT, "line %d: %zu stops are past the limit of %d",
                         scanner->line, n, max_stops);
    bool points = shape.numbers == 2 * n;
    if (!shape.has_tour && (!points || n == 0))
        return SCANNER_FAIL(scanner, error, "expected pairs of coordinates, found %zu words",
                            shape.numbers);
    if (!points && shape.numbers != n * n)
        return SCANNER_FAIL(scanner, error,
                            "a closed tour of %zu stops calls for %zu coordinates or %zu costs, "
                            "but there are %zu numbers",
                            n, 2 * n, n * n, shape.numbers);
    *entry = (struct set_entry){0};
    return (points ? read_points : read_matrix)(scanner, (int)n, arena, &entry->instance, error) &&
           (!shape.has_tour || read_reference(scanner, arena, entry, error));
}

// ML4CO-Kit reads a matrix only with two spaces between its costs, and points only with one.
void set_write(const struct set_entry *entry, FILE *file) {
    const struct instance *instance = &entry->instance;
    int n = instance->n;
    for (int i = 0; i < n; i++) {
        if (instance->metric != METRIC_MATRIX)
            fprintf(file, "%s%.17g %.17g", i ? " " : "", instance->points[i].x,
                    instance->points[i].y);
        for (int j = 0; j < n && instance->metric == METRIC_MATRIX; j++)
            fprintf(file, "%s%.17g", i + j ? "  " : "", instance_cost(instance, i, j));
    }
    for (int i = 0; entry->tour && i <= n; i++)
        fprintf(file, "%s %d", i ? "" : " output", entry->tour[i < n ? i : 0] + 1);
    fputc('\n', file);
}
