// tour eval: solves instances one after another, and tells how good and how quick that was.
#include "core/base/macros.h"
#include "core/plan.h"
#include "tools/tour/chart.h"
#include "tools/tour/files.h"
#include "tools/tour/scores.h"
#include "tools/tour/sources.h"

#include <math.h>
#include <string.h>

// Two sums of the same legs in another order differ by less than this share.
static const double SAME_LENGTH = 1e-12;

struct evaluation {
    struct reader reader;
    bool each, csv;
    const char *plot;

    struct engine engine;
    struct grid grid;
    struct layout layout;
    struct score row[MAX_VARIANTS], all[MAX_VARIANTS];
    struct score means[MAX_VARIANTS]; // in which each row counts as one instance
    int rows;
    struct buffer marks; // of struct mark
    struct arena *arena;
};

#define AT(field) offsetof(struct evaluation, field)

static const struct flag FLAGS[] = {
    {"count", "N", NULL, FLAG_INTEGER, AT(reader.count), 1, INT_MAX,
     "Instances of each source (default: all of a file or folder, and of a task as many as have "
     "4800 stops)"},
    {"min-stops", "N", NULL, FLAG_INTEGER, AT(reader.min_stops), 1, INT_MAX,
     "Leave out smaller instances"},
    {"max-stops", "N", NULL, FLAG_INTEGER, AT(reader.max_stops), 1, INT_MAX,
     "Leave out larger ones"},
    {"draw-seed", "N", "0", FLAG_INTEGER, AT(reader.draw_seed), 0, INT_MAX,
     "For a task's instances, as --seed of tour generate"},
    {"reference", "none|fast|standard|best", "best", FLAG_CHOICE, AT(reader.referee.effort), 0, 0,
     "The effort of the search that finds a task's references"},
    {"reference-limit-ms", "N", "30000", FLAG_INTEGER, AT(reader.referee.limit_ms), 1, INT_MAX,
     "The most time for one of them"},
    {"each", "", NULL, FLAG_SWITCH, AT(each), 0, 0, "Give each instance a row"},
    {"csv", "", NULL, FLAG_SWITCH, AT(csv), 0, 0, "Print CSV in place of the table"},
    {"plot", "FILE", NULL, FLAG_TEXT, AT(plot), 0, 0, "Also draw gap against time, as SVG"},
};

static struct score score_of(const struct example *example, const struct outcome *outcome) {
    const struct answer *answer = &outcome->answer;
    const double length = answer->length, reference = example->reference;
    struct score score = {.count = 1,
                          .cut_short = answer->cut_short,
                          .referenced = !isnan(reference),
                          .reached = length <= reference * (1 + SAME_LENGTH),
                          .gaps = reference > 0,
                          .length = length,
                          .reference = reference,
                          .bound_gap =
                              length == answer->lower_bound ? 0 : length / answer->lower_bound - 1,
                          .cpu = example->cpu + outcome->cpu,
                          .wall = example->wall + outcome->wall};
    if (score.gaps && fabs(length / reference - 1) > SAME_LENGTH)
        score.gap = score.worst_gap = length / reference - 1;
    return score;
}

static bool print(struct evaluation *run, struct buffer *text, struct error *error) {
    status_hide(&run->engine.status);
    const bool ok = buffer_save(text, NULL, error);
    status_show(&run->engine.status);
    return ok;
}

static void add_mark(struct evaluation *run, const char *name, int variant,
                     const struct score *score, bool large) {
    if (!run->plot || !score->gaps)
        return;
    const struct mark mark = {arena_print(run->arena, "%s", name), variant,
                              score->gap / score->gaps, score->wall / score->count, large};
    buffer_add(&run->marks, (const char *)&mark, sizeof mark);
}

static bool end_row(struct evaluation *run, const char *name, struct error *error) {
    struct buffer text = {0};
    for (int i = 0; i < run->grid.count; i++) {
        const struct score row = run->row[i];
        if (row.count == 0)
            continue;
        if (run->rows++ == 0)
            scores_header(&run->layout, &text);
        scores_row(&run->layout, name, &run->grid.variants[i], &row, &text);
        add_mark(run, name, i, &row, false);
        score_add(&run->all[i], &row);
        score_add(&run->means[i], &(struct score){.count = 1,
                                                  .gaps = row.gaps > 0,
                                                  .gap = row.gaps ? row.gap / row.gaps : 0,
                                                  .bound_gap = row.bound_gap / row.count,
                                                  .cpu = row.cpu / row.count,
                                                  .wall = row.wall / row.count});
        run->row[i] = (struct score){0};
    }
    return print(run, &text, error);
}

static bool is_beyond_method(const struct request *request) {
    struct error error;
    return !plan_request(request, &(struct device){0}, &(struct plan){0}, &error) &&
           strcmp(error.pointer, "/method") == 0;
}

static bool try_variant(struct evaluation *run, const struct example *example, int index,
                        struct error *error) {
    const struct variant *variant = &run->grid.variants[index];
    struct request request = variant->request;
    request.instance = example->instance;
    if (run->grid.mixed && is_beyond_method(&request))
        return true;
    status_set(&run->engine.status, "%s%s%s", example->name, *variant->label ? ", " : "",
               variant->label);
    struct arena arena = {0};
    struct outcome outcome;
    const bool ok =
        (engine_solve(&run->engine, &request, variant->time_limit, &arena, &outcome, error) ||
         error_prefix(error, "%s", example->name)) &&
        engine_may_go_on(error);
    if (ok) {
        const struct score score = score_of(example, &outcome);
        score_add(&run->row[index], &score);
    }
    arena_free(&arena);
    return ok;
}

static bool visit(void *context, const struct example *example, struct error *error) {
    struct evaluation *run = context;
    for (int i = 0; i < run->grid.count; i++)
        if (!try_variant(run, example, i, error))
            return false;
    return !run->each || end_row(run, example->name, error);
}

// Each row weighs the same in the means, as the tasks do in a paper's table.
static bool print_means(struct evaluation *run, struct error *error) {
    struct buffer text = {0};
    for (int i = 0; i < run->grid.count; i++) {
        const struct score *rows = &run->means[i];
        struct score all = run->all[i];
        add_mark(run, "mean", i, rows, true);
        if (run->csv || rows->count < 2)
            continue;
        const double weight = (double)all.count / rows->count;
        all.length = all.reference = NAN;
        all.gaps = rows->gaps;
        all.gap = rows->gap;
        all.bound_gap = weight * rows->bound_gap;
        all.cpu = weight * rows->cpu;
        all.wall = weight * rows->wall;
        scores_row(&run->layout, "mean", &run->grid.variants[i], &all, &text);
    }
    return print(run, &text, error);
}

static bool write_plot(const struct evaluation *run, struct error *error) {
    if (run->marks.failed || run->arena->failed)
        return error_no_memory(error);
    if (run->marks.size == 0)
        return error_set(error, ERROR_INVALID, "no instance has a reference above 0 to plot");
    struct buffer svg = {0};
    chart_write(&svg, &run->grid, (const struct mark *)run->marks.data,
                (int)(run->marks.size / sizeof(struct mark)));
    return buffer_save(&svg, run->plot, error);
}

static int name_width(const struct collection *sources, bool each) {
    size_t width = strlen("source");
    for (const struct collection *source = sources; source; source = source->next) {
        width = MAX(width, strlen(source->name) + (each ? strlen("#1000") : 0));
        for (int i = 0; each && i < source->path_count; i++)
            width = MAX(width, strlen(basename(source->paths[i])));
    }
    return (int)width;
}

static bool may_plot(const char *plot, const struct collection *sources, struct error *error) {
    for (const struct collection *source = sources; source; source = source->next)
        for (int i = 0; i < source->path_count; i++)
            if (file_is_same(plot, source->paths[i]))
                return error_set(error, ERROR_INVALID, "--plot would overwrite %s", plot);
    return output_suits_svg(plot, error) && output_probe(plot, error);
}

static bool evaluate(struct call *call, struct error *error) {
    struct evaluation run = {.arena = &call->arena};
    run.reader = (struct reader){
        .max_stops = INT_MAX, .engine = &run.engine, .visit = visit, .context = &run};
    if (!flags_read(&call->flags, &run, error) || !grid_read(&run.grid, call, error))
        return false;
    const struct collection *sources = sources_find(call->operands, &call->arena, error);
    if (!sources || (run.plot && !may_plot(run.plot, sources, error)))
        return false;
    run.layout = (struct layout){&run.grid, run.csv, name_width(sources, run.each)};
    engine_open(&run.engine, &call->solver);
    bool ok = true;
    for (const struct collection *source = sources; ok && source; source = source->next)
        ok = source_read(source, &run.reader, error) && end_row(&run, source->name, error);
    ok = ok && (run.rows > 0 || error_set(error, ERROR_INVALID, "no instance has such a size")) &&
         print_means(&run, error) && (!run.plot || write_plot(&run, error));
    engine_close(&run.engine);
    buffer_free(&run.marks);
    return ok;
}

const struct command EVAL = {
    "eval",
    "Measure gap and time on benchmarks, set files or TSPLIB",
    "Usage: tour eval [OPTION]... SOURCE...\n"
    "Solves instances one after another, and prints their mean gap and time. A source\n"
    "is a set file, a TSPLIB file, a folder of either, or a task to draw. The gap is\n"
    "length / reference - 1. A TSPLIB file's reference is its row in an optima.csv\n"
    "beside it, with columns name and optimum, or else the tour in NAME.opt.tour.\n",
    "Each option of the method takes a list, as in --effort fast,standard, and every\n"
    "combination gets a row. Beside other methods, neural has the network's options\n"
    "to itself, and passes over instances that it cannot take.\n"
    "\n" TASK_HELP "\nColumns:\n"
    "  reached                  Tours that are no longer than their reference\n"
    "  cut                      Instances that ran into the time limit\n"
    "  CPU ms, wall ms          For an instance, with reading it\n"
    "\nExamples:\n"
    "  tour eval --method neural gl-pomo\n"
    "  tour eval --each --max-stops 1002 tsplib/\n"
    "  tour eval --time-limit-ms 5,20,80 --plot curve.svg tsp500.txt\n",
    FLAGS,
    COUNT(FLAGS),
    OPTIONS_METHOD | OPTIONS_NETWORK | OPTIONS_THREADS,
    evaluate,
};
