// tour-train: begins or resumes a run, and keeps its files.
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/solver.h"
#include "core/train/checkpoint.h"
#include "core/train/pace.h"
#include "tools/train/options.h"
#include "tools/train/report.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

// Of --minutes, what may go to timing the steps, and the most that does.
static const double TIMING_SHARE = 0.025, TIMING_SECONDS = 20;

struct run {
    struct options options;
    struct arena arena;
    const char *folder, *curve; // beside --out
    struct checkpoint checkpoint;
    struct trainer trainer;
    double began;
    int saved_step; // or -1
};

static volatile sig_atomic_t stop_signal;

static void request_stop(int signal) {
    stop_signal = signal;
}

// A second signal ends the process at once, which a checkpoint survives too.
static void catch_signals(void) {
    const struct sigaction once = {.sa_handler = request_stop,
                                   .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    signal(SIGXFSZ, SIG_IGN);
}

static bool name_files(struct run *run, struct error *error) {
    const char *out = run->options.out, *dot = strrchr(out, '.');
    struct stat status;
    if (stat(out, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, ERROR_INVALID, "--out must name a file, and %s is not one", out);
    int stem = (int)(dot && strcmp(dot, ".safetensors") == 0 ? (size_t)(dot - out) : strlen(out));
    run->folder = arena_print(&run->arena, "%.*s.checkpoint", stem, out);
    run->curve = arena_print(&run->arena, "%.*s.curve", stem, out);
    return !run->arena.failed || error_no_memory(error);
}

// The lock lasts as long as the process.
static bool claim_files(const struct run *run, struct error *error) {
    if (file_is_same(run->options.recipe.data, run->options.out))
        return error_set(error, ERROR_INVALID, "--out would overwrite the --data file");
    int folder = mkdir(run->folder, 0777) == 0 || errno == EEXIST
                     ? open(run->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                     : -1;
    if (folder < 0)
        return error_set(error, ERROR_SYSTEM, "cannot make %s: %s", run->folder, strerror(errno));
    return flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           error_set(error, ERROR_INVALID, "another run is using %s", run->folder);
}

static struct weights *resume(struct run *run, struct error *error) {
    struct recipe *recipe = &run->options.recipe;
    if (!checkpoint_exists(run->folder)) {
        error_set(error, ERROR_INVALID, "there is no checkpoint to resume in %s", run->folder);
        return NULL;
    }
    bool ok = checkpoint_open(&run->checkpoint, run->folder, &run->arena, error) &&
              recipe_recall(recipe, &run->checkpoint.file, error) && recipe_read(recipe, error);
    return ok ? weights_from(&run->checkpoint.file, &run->arena, error) : NULL;
}

static bool may_begin(struct run *run, struct error *error) {
    if ((run->options.recipe.steps > 0) == (run->options.minutes > 0))
        return error_set(error, ERROR_INVALID, "give either --minutes or --steps; see --help");
    if (!checkpoint_exists(run->folder))
        return true;
    const struct checkpoint *old = &run->checkpoint;
    return checkpoint_open(&run->checkpoint, run->folder, &run->arena, error) &&
           (old->step == old->steps ||
            error_set(error, ERROR_INVALID,
                      "%s is at step %d of %d: --resume it, remove it, or choose another --out",
                      run->folder, old->step, old->steps));
}

static struct weights *begin(struct run *run, struct error *error) {
    struct recipe *recipe = &run->options.recipe;
    return recipe_check_given(recipe, error) && recipe_read(recipe, error) && may_begin(run, error)
               ? trainer_initial_weights(recipe, &run->arena, error)
               : NULL;
}

static bool open_device(struct run *run, struct error *error) {
    const struct solver_options options = {.backend = run->options.backend,
                                           .exact = strcmp(run->options.precision, "f32") == 0};
    struct error passed_over = {0};
    run->trainer.device = solver_device(&options, run->trainer.weights, &passed_over, error);
    if (passed_over.kind != ERROR_NONE)
        fprintf(stderr, "Using the CPU: %s\n", passed_over.message);
    run->trainer.pool = run->trainer.device ? pool_open(run->options.threads, error) : NULL;
    return run->trainer.pool;
}

static bool save(struct run *run, struct error *error) {
    if (run->saved_step != run->trainer.progress.step &&
        !checkpoint_save(&run->trainer, run->folder, error))
        return false;
    run->saved_step = run->trainer.progress.step;
    return curve_write(&run->trainer.progress.curve, run->curve, error);
}

static bool choose_steps(struct run *run, struct error *error) {
    const double seconds = 60 * run->options.minutes;
    int steps = run->options.recipe.steps;
    if (steps == 0) {
        struct pace pace;
        if (!pace_measure(&run->trainer, fmin(TIMING_SHARE * seconds, TIMING_SECONDS), &pace,
                          error))
            return false;
        steps = pace_steps(&pace, &run->trainer.corpus, seconds - (clock_now() - run->began));
    }
    return recipe_set_steps(&run->options.recipe, steps, &run->arena, error);
}

// A new run saves at once, so that a place which cannot be written shows before any work is lost.
static bool prepare(struct run *run, struct error *error) {
    struct options *options = &run->options;
    struct trainer *trainer = &run->trainer;
    trainer->recipe = &options->recipe;
    trainer->weights = (options->resume ? resume : begin)(run, error);
    if (!trainer->weights || !claim_files(run, error) || !open_device(run, error) ||
        !trainer_open(trainer, &run->arena, error))
        return false;
    if (options->resume) {
        if (!checkpoint_restore(&run->checkpoint, trainer, error))
            return false;
        run->saved_step = trainer->progress.step;
        return true;
    }
    return choose_steps(run, error) && save(run, error);
}

static bool finished(const struct run *run) {
    return run->trainer.progress.step == run->options.recipe.steps;
}

static bool paused(const struct run *run) {
    double limit = 60 * run->options.stop_after;
    return stop_signal || (limit > 0 && clock_now() - run->began >= limit);
}

static bool train(struct run *run, struct error *error) {
    struct report report;
    report_begin(&report, &run->trainer);
    bool ok = true;
    for (double saved = clock_now(); ok && !finished(run);) {
        ok = trainer_step(&run->trainer, error);
        if (ok)
            report_step(&report, &run->trainer);
        if (paused(run))
            break;
        if (ok && clock_now() - saved >= 60 * run->options.checkpoint_minutes) {
            ok = save(run, error);
            saved = clock_now();
        }
    }
    report_end(&report);
    return ok && save(run, error) &&
           (!finished(run) || checkpoint_export(&run->trainer, run->options.out, error));
}

static int conclude(const struct run *run, bool ok, const struct error *error) {
    if (!ok)
        fprintf(stderr, "tour-train: %s\n", error->message);
    if (ok && finished(run)) {
        const struct curve *curve = &run->trainer.progress.curve;
        printf("Wrote %s, with a validation gap of %.2f%%\n", run->options.out,
               curve->points[curve->count - 1].gap);
        return 0;
    }
    // A run that has diverged would do so again, and --resume keeps its learning rate.
    if (run->saved_step >= 0 && !ok && error->kind == ERROR_INTERNAL)
        fprintf(stderr,
                "Try a lower --learning-rate and another --out. To go on from step %d, add "
                "--from %s/weights.safetensors\n",
                run->saved_step, run->folder);
    else if (run->saved_step >= 0)
        fprintf(stderr, "%s holds step %d of %d. To go on: tour-train --resume --out %s\n",
                run->folder, run->saved_step, run->options.recipe.steps, run->options.out);
    if (ok)
        return stop_signal ? 128 + stop_signal : 0;
    return error->kind == ERROR_INVALID || error->kind == ERROR_LIMIT ? 2 : 1;
}

int main(int argc, char **argv) {
    struct run run = {.began = clock_now(), .saved_step = -1};
    struct error error;
    bool ok = options_read(&run.options, argv + (argc > 0), &error);
    if (ok && (run.options.help || run.options.version)) {
        if (run.options.help)
            options_print_help(stdout);
        else
            puts("tour-train " TOUR_VERSION);
        return 0;
    }
    catch_signals();
    ok = ok && name_files(&run, &error) && prepare(&run, &error) && train(&run, &error);
    int status = conclude(&run, ok, &error);

    trainer_close(&run.trainer);
    pool_close(run.trainer.pool);
    if (run.trainer.device)
        run.trainer.device->ops->close(run.trainer.device);
    arena_free(&run.arena);
    return status;
}
