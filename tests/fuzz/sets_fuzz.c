// The input is a set file.
#include "core/formats/sets.h"
#include "tests/fuzz/check.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STOPS = 12 };

static void check_same(const struct set_entry *one, const struct set_entry *other) {
    const struct instance *a = &one->instance, *b = &other->instance;
    const size_t n = a->n;
    REQUIRE(a->n == b->n && a->metric == b->metric && !one->tour == !other->tour);
    REQUIRE(!one->tour || memcmp(one->tour, other->tour, n * sizeof *one->tour) == 0);
    for (size_t i = 0; a->metric == METRIC_MATRIX && i < n * n; i++)
        REQUIRE(a->matrix[i] == b->matrix[i]);
    for (size_t i = 0; a->metric != METRIC_MATRIX && i < n; i++)
        REQUIRE(a->points[i].x == b->points[i].x && a->points[i].y == b->points[i].y);
}

static void check_reads_back(const struct set_entry *entry, struct arena *arena) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    set_write(entry, file);
    REQUIRE(fclose(file) == 0);
    struct scanner scanner;
    struct set_entry again;
    struct error error;
    REQUIRE_OK(scanner_open(&scanner, text, size, &error) &&
                   set_read(&scanner, MAX_STOPS, arena, &again, &error),
               &error);
    REQUIRE(!scanner_in_text(&scanner));
    check_same(entry, &again);
    free(text);
}

static bool read_line(struct scanner *scanner, struct arena *arena, struct error *error) {
    const int line = scanner->line;
    struct set_entry entry;
    if (!set_read(scanner, MAX_STOPS, arena, &entry, error)) {
        REQUIRE_OK(strncmp(error->message, "line ", strlen("line ")) == 0, error);
        return false;
    }
    REQUIRE(scanner->line == line && !scanner_in_line(scanner)); // one line, and all of it
    check_instance(&entry.instance, MAX_STOPS);
    if (entry.tour)
        check_permutation(entry.tour, entry.instance.n);
    check_reads_back(&entry, arena);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error = {0};
    struct scanner scanner;
    bool ok = scanner_open(&scanner, (const char *)data, size, &error);
    while (ok && scanner_in_text(&scanner))
        ok = read_line(&scanner, &arena, &error);
    if (!ok)
        check_refusal(&error);
    arena_free(&arena);
    return 0;
}
