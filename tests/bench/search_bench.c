// Solves instances one after another, and prints how good the tours are and what they cost.
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/macros.h"
#include "core/formats/sets.h"
#include "core/formats/tsplib.h"
#include "core/problem/distributions.h"
#include "core/problem/tour.h"
#include "core/solve.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: search_bench [OPTION]... SOURCE...\n"
    "A source is a set file, a TSPLIB file (its optimum comes from an optima.csv beside it), or\n"
    "instances to draw, such as cluster:200. Times are means, and include reading.\n"
    "  --method hybrid|neural|search   default search\n"
    "  --effort standard|fast|best     default standard\n"
    "  --time-limit SECONDS            for each instance; default none\n"
    "  --threads N                     default 1\n"
    "  --weights FILE                  default the embedded model\n"
    "  --views N, --starts N           of the rollouts; default as in a request\n"
    "  --seed N                        of the solver\n"
    "  --draw-seed N                   of the instances that are drawn\n"
    "  --count N                       instances of each source; default all, or 16 drawn\n"
    "  --bound                         also compute the lower bound\n"
    "  --each                          print a line for each instance\n"
    "  --write FILE                    save the instances and their tours as a set file\n";

enum { MAX_STOPS = 1000000, DRAWN_BY_DEFAULT = 16 };

// Sums over instances. Those without a reference length above 0 have no gap.
struct tally {
    int count, gaps, optimal;
    double length, gap, worst_gap, bound_gap, cpu, wall;
};

struct bench {
    struct request request;
    struct solver solver;
    double time_limit;
    const char *weights;
    int threads, count;
    uint64_t draw_seed;
    bool each;
    FILE *output;
    double cpu_start, wall_start; // of the instance that is under way
    struct tally source, total;
};

static void start_clocks(struct bench *bench) {
    bench->cpu_start = clock_cpu();
    bench->wall_start = clock_now();
}

static void add(struct tally *sum, const struct tally *one) {
    sum->worst_gap =
        one->gaps && (!sum->gaps || one->gap > sum->worst_gap) ? one->gap : sum->worst_gap;
    sum->count += one->count;
    sum->gaps += one->gaps;
    sum->optimal += one->optimal;
    sum->length += one->length;
    sum->gap += one->gap;
    sum->bound_gap += one->bound_gap;
    sum->cpu += one->cpu;
    sum->wall += one->wall;
}

static void print(const struct bench *bench, const char *name, const struct tally *tally) {
    int count = tally->count;
    printf("%-24s count %4d length %-14.10g", name, count, tally->length / count);
    if (tally->gaps)
        printf(" gap%% %7.4f worst%% %7.4f optimal %4d", 100 * tally->gap / tally->gaps,
               100 * tally->worst_gap, tally->optimal);
    if (bench->request.bound)
        printf(" bound%% %7.4f", 100 * tally->bound_gap / count);
    printf(" cpu_ms %9.3f wall_ms %9.3f\n", 1e3 * tally->cpu / count, 1e3 * tally->wall / count);
    fflush(stdout);
}

static bool run(struct bench *bench, const struct instance *instance, double reference,
                struct arena *arena, struct error *error) {
    bench->request.instance = *instance;
    struct job job = {.request = &bench->request,
                      .budget = {.deadline = clock_now() + bench->time_limit},
                      .arena = arena};
    if (!solve(&bench->solver, &job, error))
        return false;
    struct tally one = {
        .count = 1, .cpu = clock_cpu() - bench->cpu_start, .wall = clock_now() - bench->wall_start};
    if (!tour_check(instance, job.answer.tour, error))
        return error_prefix(error, "the tour");
    one.length = tour_length(instance, job.answer.tour);
    one.bound_gap = one.length > 0 ? 1 - job.answer.lower_bound / one.length : 0;
    if (reference > 0) {
        one.gaps = 1;
        one.gap = one.worst_gap = one.length / reference - 1;
        one.optimal = one.gap < 1e-9;
    }
    add(&bench->source, &one);
    add(&bench->total, &one);
    if (bench->each) {
        char name[16];
        snprintf(name, sizeof name, "  #%d", bench->source.count);
        print(bench, name, &one);
    }
    if (bench->output)
        set_write(&(struct set_entry){*instance, job.answer.tour}, bench->output);
    return true;
}

static bool run_drawn(struct bench *bench, const char *name, int n, struct error *error) {
    enum distribution distribution = 0;
    bool ok = distribution_parse(name, &distribution, error);
    for (int i = 0; ok && i < (bench->count ? bench->count : DRAWN_BY_DEFAULT); i++) {
        struct arena arena = {0};
        struct random random = random_stream(bench->draw_seed, i);
        struct instance instance;
        ok = distribution_draw(distribution, n, &random, &arena, &instance, error);
        start_clocks(bench);
        ok = ok && run(bench, &instance, 0, &arena, error);
        arena_free(&arena);
    }
    return ok;
}

static bool run_set(struct bench *bench, struct scanner *scanner, struct error *error) {
    bool ok = true;
    for (int i = 0; ok && (!bench->count || i < bench->count) && scanner_in_text(scanner); i++) {
        struct arena arena = {0};
        struct set_entry entry;
        start_clocks(bench);
        ok = set_read(scanner, MAX_STOPS, &arena, &entry, error) &&
             run(bench, &entry.instance, entry.tour ? tour_length(&entry.instance, entry.tour) : 0,
                 &arena, error);
        arena_free(&arena);
    }
    return ok;
}

// The last field of the row of optima.csv that begins with the file's name, or 0.
static double published_optimum(const char *path, struct arena *arena) {
    const char *name = basename(path);
    char table[PATH_MAX], key[PATH_MAX];
    snprintf(table, sizeof table, "%.*soptima.csv", (int)(name - path), path);
    snprintf(key, sizeof key, "\n%.*s,", (int)strcspn(name, "."), name);
    struct error ignored;
    size_t size = 0;
    char *text = file_read(table, INT_MAX, arena, &size, &ignored);
    char *row = text ? strstr(text, key) : NULL;
    if (!row)
        return 0;
    *strchrnul(row + 1, '\n') = 0;
    return strtod(strrchr(row, ',') + 1, NULL);
}

static bool run_file(struct bench *bench, const char *path, struct error *error) {
    struct arena arena = {0};
    double optimum = published_optimum(path, &arena);
    start_clocks(bench);
    size_t size = 0;
    const char *text = file_read(path, INT_MAX, &arena, &size, error);
    struct scanner scanner;
    struct tsplib file;
    bool ok = text && scanner_open(&scanner, text, size, error);
    if (ok && scanner_sees_number(&scanner))
        ok = run_set(bench, &scanner, error);
    else if (ok)
        ok = tsplib_read(text, size, &(struct reading){MAX_STOPS, NULL, &arena}, &file, error) &&
             run(bench, &file.instance, optimum, &arena, error);
    if (!ok && text)
        error_prefix(error, "%s", path);
    arena_free(&arena);
    return ok;
}

static bool run_source(struct bench *bench, const char *source, struct error *error) {
    char name[16], extra = 0;
    int n = 0;
    bench->source = (struct tally){0};
    bool drawn = sscanf(source, "%15[a-z0-9-]:%7d%c", name, &n, &extra) == 2;
    if (!(drawn ? run_drawn(bench, name, n, error) : run_file(bench, source, error)))
        return false;
    print(bench, basename(source), &bench->source);
    return true;
}

static void fail_usage(void) {
    fputs(USAGE, stderr);
    exit(2);
}

static int choice(const char *const names[3]) {
    int index = 0;
    while (strcmp(optarg, names[index]) != 0)
        if (++index == 3)
            fail_usage();
    return index;
}

static double number(double least) {
    char *rest = NULL;
    double value = strtod(optarg, &rest);
    if (rest == optarg || *rest || !(value >= least && value <= INT_MAX))
        fail_usage();
    return value;
}

static void read_option(struct bench *bench, int option) {
    static const char *const methods[] = {
        [METHOD_HYBRID] = "hybrid", [METHOD_NEURAL] = "neural", [METHOD_SEARCH] = "search"};
    static const char *const efforts[] = {
        [EFFORT_STANDARD] = "standard", [EFFORT_FAST] = "fast", [EFFORT_BEST] = "best"};
    if (option == 'm')
        bench->request.method = choice(methods);
    else if (option == 'e')
        bench->request.effort = choice(efforts);
    else if (option == 'l')
        bench->time_limit = number(0);
    else if (option == 't')
        bench->threads = (int)number(1);
    else if (option == 'W')
        bench->weights = optarg;
    else if (option == 'V')
        bench->request.augmentations = (int)fmin(number(1), MAX_VIEWS);
    else if (option == 'S')
        bench->request.starts = (int)number(1);
    else if (option == 's')
        bench->request.seed = (uint64_t)number(0);
    else if (option == 'd')
        bench->draw_seed = (uint64_t)number(0);
    else if (option == 'c')
        bench->count = (int)number(1);
    else if (option == 'b')
        bench->request.bound = true;
    else if (option == 'a')
        bench->each = true;
    else if (option != 'w' || bench->output || !(bench->output = fopen(optarg, "we")))
        fail_usage();
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"method", 1, NULL, 'm'},     {"effort", 1, NULL, 'e'},
                                            {"time-limit", 1, NULL, 'l'}, {"threads", 1, NULL, 't'},
                                            {"weights", 1, NULL, 'W'},    {"views", 1, NULL, 'V'},
                                            {"starts", 1, NULL, 'S'},     {"seed", 1, NULL, 's'},
                                            {"draw-seed", 1, NULL, 'd'},  {"count", 1, NULL, 'c'},
                                            {"bound", 0, NULL, 'b'},      {"each", 0, NULL, 'a'},
                                            {"write", 1, NULL, 'w'},      {0}};
    struct bench bench = {.request.method = METHOD_SEARCH, .time_limit = INFINITY, .threads = 1};
    for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        read_option(&bench, option);
    if (optind == argc)
        fail_usage();

    struct error error;
    bool opened = solver_open(
        &bench.solver, &(struct solver_options){.weights = bench.weights, .cores = bench.threads},
        &error);
    bool ok = opened;
    for (int i = optind; ok && i < argc; i++)
        ok = run_source(&bench, argv[i], &error);
    if (ok && argc - optind > 1)
        print(&bench, "all", &bench.total);
    if (opened)
        solver_close(&bench.solver);
    if (bench.output && fclose(bench.output) != 0 && ok)
        ok = error_set(&error, ERROR_SYSTEM, "cannot write the set file");
    if (!ok)
        fprintf(stderr, "search_bench: %s\n", error.message);
    return !ok;
}
