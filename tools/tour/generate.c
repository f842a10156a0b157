// tour generate: draws instances, and writes them as set files, TSPLIB or requests.
#include "core/base/macros.h"
#include "core/formats/tsplib.h"
#include "core/problem/tour.h"
#include "tools/tour/command.h"
#include "tools/tour/files.h"
#include "tools/tour/task.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

// TSPLIB's costs are whole numbers.
static const double TSPLIB_SCALE = 1e6;

struct generation {
    const char *output, *format;
    int count, seed;
    struct referee referee;
    bool to_folder;
    struct engine engine;
};

#define AT(field) offsetof(struct generation, field)

static const struct flag FLAGS[] = {
    {"count", "N", "1", FLAG_INTEGER, AT(count), 1, INT_MAX, "Instances of each task"},
    {"seed", "N", "0", FLAG_INTEGER, AT(seed), 0, INT_MAX, "Another gives other instances"},
    {"format", "set|tsplib|json", NULL, FLAG_CHOICE, AT(format), 0, 0,
     "What to write (default: by the extension of --output, or else set)"},
    {"output", "PATH", NULL, FLAG_TEXT, AT(output), 0, 0,
     "A file, or a folder, which is made if the name ends in / or there are several files"},
    {"reference", "fast|standard|best", NULL, FLAG_CHOICE, AT(referee.effort), 0, 0,
     "Add the tour that the search finds at this effort"},
    {"reference-limit-ms", "N", "30000", FLAG_INTEGER, AT(referee.limit_ms), 1, INT_MAX,
     "The most time for one such tour"},
};

static bool is_format(const struct generation *run, const char *name) {
    return strcmp(run->format, name) == 0;
}

static bool round_for_tsplib(struct instance *instance, struct arena *arena, struct error *error) {
    const size_t n = instance->n;
    double *matrix = instance->matrix ? ARENA_NEW(arena, double, n *n) : NULL;
    struct point *points = instance->points ? ARENA_NEW(arena, struct point, n) : NULL;
    if (arena->failed)
        return error_no_memory(error);
    for (size_t i = 0; matrix && i < n * n; i++)
        matrix[i] = round(TSPLIB_SCALE * instance->matrix[i]);
    for (size_t i = 0; points && i < n; i++)
        points[i] = (struct point){round(TSPLIB_SCALE * instance->points[i].x),
                                   round(TSPLIB_SCALE * instance->points[i].y)};
    *instance = matrix ? instance_of_matrix(matrix, instance->n)
                       : instance_of_points(points, instance->n, METRIC_EUC_2D);
    return true;
}

static void write_tsplib(struct buffer *out, const char *name, const struct instance *instance) {
    const int n = instance->n;
    buffer_format(out, "NAME : %s\nTYPE : %s\nDIMENSION : %d\nEDGE_WEIGHT_TYPE : %s\n", name,
                  instance->matrix ? "ATSP" : "TSP", n,
                  instance->matrix
                      ? "EXPLICIT\nEDGE_WEIGHT_FORMAT : FULL_MATRIX\nEDGE_WEIGHT_SECTION"
                      : "EUC_2D\nNODE_COORD_SECTION");
    for (int i = 0; i < n; i++) {
        if (!instance->matrix)
            buffer_format(out, "%d %ld %ld\n", i + 1, lround(instance->points[i].x),
                          lround(instance->points[i].y));
        for (int j = 0; instance->matrix && j < n; j++) {
            buffer_unsigned(out, (unsigned)instance_cost(instance, i, j));
            buffer_text(out, j + 1 < n ? " " : "\n");
        }
    }
    buffer_text(out, "EOF\n");
}

// The tour goes beside the problem, where `tour eval` looks for it. One from an earlier run would
// be taken for this problem's.
static bool save_tsplib(const struct generation *run, const char *name,
                        const struct set_entry *entry, struct arena *arena, struct error *error) {
    const char *path = run->to_folder ? arena_print(arena, "%s/%s.%s", run->output, name,
                                                    entry->instance.matrix ? "atsp" : "tsp")
                                      : run->output;
    const char *tour_path = path ? reference_tour_path(path, arena) : NULL;
    if (arena->failed)
        return error_no_memory(error);
    if (!entry->tour && file_exists(tour_path))
        return error_set(error, ERROR_INVALID,
                         "%s would not match the new instance: remove it, or add --reference",
                         tour_path);
    struct buffer text = {0};
    write_tsplib(&text, name, &entry->instance);
    if (!buffer_save(&text, path, error))
        return false;
    if (!entry->tour)
        return true;
    tsplib_write_tour(&text, name, entry->tour, entry->instance.n,
                      tour_length(&entry->instance, entry->tour));
    return buffer_save(&text, tour_path, error);
}

static bool write_line(const struct generation *run, const struct set_entry *entry, FILE *stream,
                       struct error *error) {
    if (is_format(run, "set")) {
        set_write(entry, stream);
        return true;
    }
    struct buffer line = {0};
    instance_write_json(&line, &entry->instance);
    buffer_text(&line, "\n");
    const bool ok = !line.failed || error_no_memory(error);
    fwrite(line.data, 1, line.size, stream);
    buffer_free(&line);
    return ok;
}

// `stream` is NULL for TSPLIB, which has a file for each instance.
static bool generate_one(struct generation *run, const struct task_set *task, int index,
                         FILE *stream, struct arena *arena, struct error *error) {
    struct set_entry entry;
    status_set(&run->engine.status, "%s, %d of %d", task->name, index + 1, run->count);
    if (!task_draw(task, run->seed, index, arena, &entry, error) ||
        (!stream && !round_for_tsplib(&entry.instance, arena, error)))
        return false;
    struct referee referee = run->referee;
    // In a set file, only the tour's length tells a matrix from points.
    if (!referee.effort)
        referee.effort = is_format(run, "set") && entry.instance.matrix ? "standard" : "none";
    if (strcmp(referee.effort, "none") == 0)
        entry.tour = NULL;
    if (!referee_label(&referee, &run->engine, arena, &entry, error))
        return false;
    const char *name =
        arena_print(arena, "%s-%0*d", task->name, (int)log10(run->count) + 1, index + 1);
    if (!name)
        return error_no_memory(error);
    status_hide(&run->engine.status);
    const bool ok = stream ? write_line(run, &entry, stream, error)
                           : save_tsplib(run, name, &entry, arena, error);
    status_show(&run->engine.status);
    return ok;
}

static bool generate_task(struct generation *run, const struct task_set *task,
                          struct error *error) {
    char in_folder[PATH_MAX];
    snprintf(in_folder, sizeof in_folder, "%s/%s.%s", run->to_folder ? run->output : "", task->name,
             is_format(run, "set") ? "txt"
             : run->count > 1      ? "jsonl"
                                   : "json");
    struct output output = {0};
    bool ok = is_format(run, "tsplib") ||
              output_open(&output, run->to_folder ? in_folder : run->output, error);
    for (int i = 0; ok && i < run->count && !(output.stream && ferror(output.stream)); i++) {
        struct arena arena = {0};
        ok = generate_one(run, task, i, output.stream, &arena, error);
        arena_free(&arena);
    }
    ok = ok && (!output.stream || output_commit(&output, error));
    output_discard(&output);
    return ok;
}

static const char *format_of_output(const char *path) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (dot && (strcasecmp(dot, ".tsp") == 0 || strcasecmp(dot, ".atsp") == 0))
        return "tsplib";
    return dot && strncasecmp(dot, ".json", strlen(".json")) == 0 ? "json" : "set";
}

static bool choose_place(struct generation *run, int task_count, struct error *error) {
    const bool tsplib = is_format(run, "tsplib");
    const bool several = task_count > 1 || (tsplib && run->count > 1);
    if (run->referee.effort && is_format(run, "json"))
        return error_set(error, ERROR_INVALID, "a JSON request has no place for --reference");
    if (!run->output)
        return !tsplib || !(several || run->referee.effort) ||
               error_set(error, ERROR_INVALID,
                         "that makes several TSPLIB files; name a folder with -o");
    struct stat status;
    const bool exists = stat(run->output, &status) == 0 && S_ISDIR(status.st_mode);
    run->to_folder = exists || several || run->output[strlen(run->output) - 1] == '/';
    return exists || !run->to_folder || mkdir(run->output, ACCESSPERMS) == 0 ||
           error_set(error, ERROR_SYSTEM, "cannot make the folder %s: %s", run->output,
                     strerror(errno));
}

static bool generate(struct call *call, struct error *error) {
    struct generation run = {0};
    if (!flags_read(&call->flags, &run, error))
        return false;
    if (call->operand_count == 0)
        return error_set(error, ERROR_INVALID, "name a task, as in: tour generate uniform:100");
    struct task_set *tasks =
        ARENA_NEW(&call->arena, struct task_set, call->operand_count * MAX_TASKS);
    if (!tasks)
        return error_no_memory(error);
    int task_count = 0;
    for (int i = 0, added; i < call->operand_count; i++, task_count += added)
        if (!(added = tasks_parse(call->operands[i], tasks + task_count, error)))
            return false;
    run.format = run.format ? run.format : format_of_output(run.output);
    bool ok = choose_place(&run, task_count, error);
    engine_open(&run.engine, &call->solver);
    for (int i = 0; ok && i < task_count; i++)
        ok = generate_task(&run, &tasks[i], error);
    engine_close(&run.engine);
    return ok;
}

const struct command GENERATE = {
    "generate",
    "Draw random instances, with reference tours if asked",
    "Usage: tour generate [OPTION]... TASK...\n"
    "Draws random instances. The same task and seed always give the same ones.\n",
    TASK_HELP "\nFormats:\n"
              "  set                      One instance a line, as learned solvers use: x1 y1\n"
              "                           ... xn yn output t1 ... tn t1. A matrix always gets a\n"
              "                           tour, since the line is ambiguous without one\n"
              "  tsplib                   One instance a file, scaled by a million and rounded.\n"
              "                           Its tour goes into NAME.opt.tour\n"
              "  json                     One request to tourd a line\n"
              "\nA reference is proven optimal only for atsp-hcp and atsp-sat.\n"
              "\nExamples:\n"
              "  tour generate cluster:200 --count 128 --reference best -o cluster-200.txt\n"
              "  tour generate gl-pomo --count 1000 --reference best -o sets/\n"
              "  tour generate board:500 --format tsplib | tour plot -o board.svg\n",
    FLAGS,
    COUNT(FLAGS),
    OPTIONS_THREADS,
    generate,
};
