#include "tools/tour/sources.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "core/formats/tsplib.h"
#include "core/problem/tour.h"
#include "tools/tour/files.h"
#include "tools/tour/optima.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// A drawn task has as many instances as hold this many stops, unless the user gives a count.
enum { STOPS_OF_A_TASK = 4800 };

struct list {
    struct collection *first, **end;
    struct arena *arena;
};

static void append(struct list *list, struct collection source) {
    *list->end = ARENA_NEW(list->arena, struct collection, 1);
    if (!*list->end)
        return;
    **list->end = source;
    if (!source.name)
        (*list->end)->name = (*list->end)->task.name;
    list->end = &(*list->end)->next;
}

static void append_file(struct list *list, const char *path) {
    const char **paths = ARENA_NEW(list->arena, const char *, 1);
    if (!paths || !path)
        return;
    *paths = path;
    append(list, (struct collection){.name = basename(path), .paths = paths, .path_count = 1});
}

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && *name != '.' && strcasecmp(dot, extension) == 0;
}

static bool append_folder(struct list *list, const char *folder, struct error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return error_set(error, ERROR_INVALID, "%s: %s", folder, strerror(errno));
    int length = (int)strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    const char *trimmed = arena_print(list->arena, "%.*s", length, folder);
    struct collection tsplib = {.paths = ARENA_NEW(list->arena, const char *, count)};
    struct collection **const end = list->end;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = arena_print(list->arena, "%.*s/%s", length, folder, name);
        if (has_extension(name, ".txt"))
            append_file(list, path);
        else if (tsplib.paths && (has_extension(name, ".tsp") || has_extension(name, ".atsp")))
            tsplib.paths[tsplib.path_count++] = path;
        free(entries[i]);
    }
    free(entries);
    if (list->arena->failed)
        return error_no_memory(error);
    tsplib.name = basename(trimmed);
    if (tsplib.path_count > 0)
        append(list, tsplib);
    return list->end != end || list->arena->failed ||
           error_set(error, ERROR_INVALID, "%s has no .tsp, .atsp or .txt file", folder);
}

static bool append_operand(struct list *list, const char *word, struct error *error) {
    struct stat status;
    if (stat(word, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return append_folder(list, word, error);
        append_file(list, word);
        return true;
    }
    if (!is_task(word))
        return error_set(error, ERROR_INVALID, "%s: %s", word, strerror(errno));
    struct task_set tasks[MAX_TASKS];
    const int count = tasks_parse(word, tasks, error);
    for (int i = 0; i < count; i++)
        append(list, (struct collection){.task = tasks[i]});
    return count > 0;
}

struct collection *sources_find(char **operands, struct arena *arena, struct error *error) {
    struct list list = {.end = &list.first, .arena = arena};
    bool ok =
        *operands || error_set(error, ERROR_INVALID,
                               "name a file, a folder or a task, as in: tour eval uniform:100");
    for (; ok && *operands; operands++)
        ok = append_operand(&list, *operands, error);
    return ok && (!arena->failed || error_no_memory(error)) ? list.first : NULL;
}

// A pass over one source.
struct pass {
    const struct collection *source;
    const struct reader *reader;
    int left;
    double cpu, wall; // when the reading of this instance began
};

static void start_clocks(struct pass *pass) {
    pass->cpu = clock_cpu();
    pass->wall = clock_now();
}

static struct example example_read(const struct pass *pass, struct instance instance) {
    return (struct example){NULL, instance, NAN, clock_cpu() - pass->cpu, clock_now() - pass->wall};
}

static bool is_wanted(const struct pass *pass, int n) {
    return n >= pass->reader->min_stops && n <= pass->reader->max_stops;
}

static bool visit(struct pass *pass, const struct example *example, struct error *error) {
    pass->left--;
    return pass->reader->visit(pass->reader->context, example, error);
}

static bool visit_entry(struct pass *pass, struct example example, const struct set_entry *entry,
                        const char *set, int index, struct error *error) {
    char name[NAME_MAX + 16];
    snprintf(name, sizeof name, "%s#%d", set, index + 1);
    example.name = name;
    if (entry->tour)
        example.reference = tour_length(&entry->instance, entry->tour);
    return visit(pass, &example, error);
}

static bool read_task(struct pass *pass, struct error *error) {
    const struct task_set *task = &pass->source->task;
    const struct reader *reader = pass->reader;
    const int count = reader->count ? reader->count : MAX(1, STOPS_OF_A_TASK / task->n);
    bool ok = true;
    for (int i = 0; ok && i < count && is_wanted(pass, task->n); i++) {
        struct arena arena = {0};
        struct set_entry entry;
        status_set(&reader->engine->status, "%s#%d, its reference", task->name, i + 1);
        ok = task_draw(task, reader->draw_seed, i, &arena, &entry, error) &&
             referee_label(&reader->referee, reader->engine, &arena, &entry, error) &&
             visit_entry(pass, (struct example){.instance = entry.instance, .reference = NAN},
                         &entry, task->name, i, error);
        arena_free(&arena);
    }
    return ok;
}

static bool read_set(struct pass *pass, const char *path, struct scanner *scanner,
                     struct error *error) {
    bool ok = true;
    for (int i = 0; ok && pass->left > 0 && scanner_in_text(scanner); i++) {
        struct arena arena = {0};
        struct set_entry entry;
        start_clocks(pass);
        ok = set_read(scanner, INT_MAX, &arena, &entry, error) || error_prefix(error, "%s", path);
        if (ok && is_wanted(pass, entry.instance.n))
            ok = visit_entry(pass, example_read(pass, entry.instance), &entry, basename(path), i,
                             error);
        arena_free(&arena);
    }
    return ok;
}

static bool read_file(struct pass *pass, const char *path, struct arena *arena,
                      struct error *error) {
    start_clocks(pass);
    struct span text;
    struct scanner scanner;
    struct tsplib file;
    if (!input_load(path, arena, &text, error))
        return false;
    if (!scanner_open(&scanner, text.begin, span_size(text), error))
        return error_prefix(error, "%s", path);
    if (scanner_sees_number(&scanner))
        return read_set(pass, path, &scanner, error);
    const struct reading reading = {.max_stops = INT_MAX, .arena = arena};
    if (!tsplib_read(text.begin, span_size(text), &reading, &file, error))
        return error_prefix(error, "%s", path);
    struct example example = example_read(pass, file.instance);
    example.name = basename(path);
    return !is_wanted(pass, file.instance.n) ||
           (optimum_find(path, &file.instance, arena, &example.reference, error) &&
            visit(pass, &example, error));
}

bool source_read(const struct collection *source, const struct reader *reader,
                 struct error *error) {
    struct pass pass = {source, reader, .left = reader->count ? reader->count : INT_MAX};
    if (!source->paths)
        return read_task(&pass, error);
    bool ok = true;
    for (int i = 0; ok && i < source->path_count && pass.left > 0; i++) {
        struct arena arena = {0};
        ok = read_file(&pass, source->paths[i], &arena, error);
        arena_free(&arena);
    }
    return ok;
}
