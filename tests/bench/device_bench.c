// Times the ×8 rollouts from every city through the batcher, in float32 and in the back end's own
// precision, and compares the tours that the two give on the same uniform instances.
#include "core/base/clock.h"
#include "core/base/cores.h"
#include "core/base/flags.h"
#include "core/base/macros.h"
#include "core/problem/distributions.h"
#include "server/batcher.h"
#include "server/metrics.h"
#include "tests/bench/timings.h"

#include <math.h>
#include <semaphore.h>

struct bench {
    struct solver_options options;
    int cities, count, views, alone;
    struct arena arena;
    struct instance *instances;
    struct batcher *batcher;
    sem_t finished;
};

#define AT(field) offsetof(struct bench, field)

static const struct flag FLAGS[] = {
    {"backend", "cpu|cuda", "cuda", FLAG_CHOICE, AT(options.backend), 0, 0, "Where to run"},
    {"weights", "FILE", NULL, FLAG_TEXT, AT(options.weights), 0, 0, "In place of the shipped ones"},
    {"cities", "N", "100", FLAG_INTEGER, AT(cities), 2, MAX_CITIES, "In an instance"},
    {"count", "N", "2000", FLAG_INTEGER, AT(count), 2, 100000, "Instances that arrive together"},
    {"views", "N", "8", FLAG_INTEGER, AT(views), 1, MAX_VIEWS, "Of each instance"},
    {"alone", "N", "21", FLAG_INTEGER, AT(alone), 1, 1000, "Instances that arrive one by one"},
};

static void on_done(void *context) {
    sem_post(context);
}

// Solves the first `count` instances together. `lengths` may be NULL.
static bool roll_out(struct bench *bench, int count, double *lengths, double *seconds,
                     struct error *error) {
    struct arena arena = {0};
    struct batch_entry *entries = ARENA_NEW(&arena, struct batch_entry, count);
    for (int i = 0; entries && i < count; i++)
        entries[i] = (struct batch_entry){.rollouts = rollouts_new(&bench->instances[i],
                                                                   bench->views, bench->cities,
                                                                   budget_share(NULL, 1), &arena),
                                          .done = on_done,
                                          .context = &bench->finished};
    bool ok = (entries && !arena.failed) || error_no_memory(error);
    *seconds = -clock_now();
    for (int i = 0; ok && i < count; i++)
        batcher_add(bench->batcher, &entries[i]);
    for (int i = 0; ok && i < count; i++)
        sem_wait(&bench->finished);
    *seconds += clock_now();
    for (int i = 0; ok && i < count; i++) {
        ok = rollouts_check(entries[i].rollouts, error);
        if (lengths)
            lengths[i] = rollouts_shortest(entries[i].rollouts);
    }
    arena_free(&arena);
    return ok;
}

// The lone instances come first, and warm the device up.
static bool measure(struct bench *bench, bool exact, double *lengths, struct error *error) {
    struct solver solver;
    struct metrics metrics = {.lock = PTHREAD_MUTEX_INITIALIZER};
    double *alone = ARENA_NEW(&bench->arena, double, bench->alone), together = 0;
    bench->options.exact = exact;
    if (!(alone || error_no_memory(error)) || !solver_open(&solver, &bench->options, error))
        return false;
    bool ok =
        (bench->batcher = batcher_open(&solver, (struct batcher_options){0}, &metrics, error));
    for (int i = 0; ok && i < bench->alone; i++)
        ok = roll_out(bench, 1, NULL, &alone[i], error);
    ok = ok && roll_out(bench, bench->count, lengths, &together, error);
    if (ok)
        printf("%s, %d cities, %s: %.1f instances a second, and one alone in %.2f ms\n",
               solver.device->name, bench->cities, solver.device->reduced ? "16-bit" : "float32",
               bench->count / together, 1e3 * quantile(alone, bench->alone, 0.5));
    solver_close(&solver);
    batcher_close(bench->batcher);
    return ok;
}

static void print_change(const double *lengths, const double *exact, int count) {
    double sum = 0, squares = 0;
    int same = 0;
    for (int i = 0; i < count; i++) {
        const double change = 100 * (lengths[i] / exact[i] - 1);
        sum += change;
        squares += change * change;
        same += fabs(change) < 1e-9;
    }
    printf("Against float32: mean length %+.4f%%, standard error %.4f; the same in %d of %d\n",
           sum / count, sqrt((squares - sum * sum / count) / (count - 1) / count), same, count);
}

static bool run(struct bench *bench, struct error *error) {
    bench->instances = ARENA_NEW(&bench->arena, struct instance, bench->count);
    double *lengths = ARENA_NEW(&bench->arena, double, 2 * bench->count);
    bool ok = !bench->arena.failed || error_no_memory(error);
    for (int i = 0; ok && i < bench->count; i++) {
        struct random random = random_stream(0, i);
        ok = distribution_draw(DISTRIBUTION_UNIFORM, bench->cities, &random, &bench->arena,
                               &bench->instances[i], error);
    }
    ok = ok && measure(bench, true, lengths + bench->count, error) &&
         measure(bench, false, lengths, error);
    if (ok)
        print_change(lengths, lengths + bench->count, bench->count);
    return ok;
}

int main(int argc, char **argv) {
    struct bench bench = {.options.cores = cores_usable()};
    if (!read_flags(argv + (argc > 0), FLAGS, COUNT(FLAGS), &bench))
        return 2;
    sem_init(&bench.finished, 0, 0);
    struct error error;
    const bool ok = run(&bench, &error);
    if (!ok)
        fprintf(stderr, "device_bench: %s\n", error.message);
    arena_free(&bench.arena);
    return !ok;
}
