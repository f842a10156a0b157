#include "core/net/run.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "core/base/pool.h"
#include "core/net/network.h"
#include "core/net/stepwise.h"

#include <math.h>

// Tours are made in waves, each this many times the last, so that a long run soon has one.
enum { WAVE_GROWTH = 4, WAVE_MULTIPLE = 16 };

// What even a slow core does in a second. It keeps the first wave within a time limit, and the
// waves change no tour.
static const double SURE_WORK_RATE = 4e7;

static bool of_one_instance(const struct view_task *tasks, int count) {
    for (int i = 1; i < count; i++)
        if (tasks[i].rollouts != tasks->rollouts)
            return false;
    return true;
}

// No instance's budget may end the work of another.
static const struct budget *sole_budget(const struct view_task *tasks, int count) {
    return of_one_instance(tasks, count) ? &tasks->rollouts->budget : NULL;
}

static void rewind_starts(struct pass *pass) {
    for (int i = 0; i < pass->pack.count; i++)
        pass->views[i].tours = 0;
}

// Moves each view on to its next tours, about `work` of them. Returns whether there are any.
static bool next_wave(struct pass *pass, const struct view_task *tasks, double work) {
    for (int i = 0; i < pass->pack.count; i++) {
        const struct rollouts *rollouts = tasks[i].rollouts;
        struct view *view = &pass->views[i];
        int affordable = (int)fmin(fmax(work / view->cities / view->cities, 1), MAX_CITIES);
        int wave = pass_wave(pass, rollouts, roundup(affordable, WAVE_MULTIPLE));
        view->first_start += view->tours;
        view->tours = MIN(wave, rollouts_view_tours(rollouts) - view->first_start);
        if (budget_spent(&rollouts->budget))
            view->tours = 0;
    }
    pass_arrange(pass);
    return pass->pack.tours > 0;
}

static bool collect_wave(struct pass *pass, const struct view_task *tasks, struct two_opt *polisher,
                         struct error *error) {
    pass->ops->download(pass->stream, pass->order, pass->tours.order,
                        pass->pack.cells * sizeof *pass->order);
    bool ok = pass_finish(pass, error);
    for (int i = 0; ok && i < pass->pack.count; i++) {
        const struct view *view = &pass->views[i];
        struct rollouts *rollouts = tasks[i].rollouts;
        int taken = rollouts_offer(rollouts, tasks[i].view, pass->order + view->first_cell,
                                   view->tours, polisher);
        rollouts->results[tasks[i].view].complete =
            view->first_start + taken == rollouts_view_tours(rollouts);
    }
    return ok;
}

static bool run_in_waves(struct pass *pass, const struct view_task *tasks, int count,
                         struct two_opt *polisher, struct error *error) {
    encoder_begin(pass);
    for (int layer = 0; layer < pass->model->architecture.layers; layer++) {
        if (!rollouts_wanted(tasks, count))
            return pass_finish(pass, error);
        encoder_layer(pass, layer);
    }
    const struct decoder decoder = decoder_begin(pass);

    rewind_starts(pass);
    double seconds = tasks->rollouts->budget.deadline - clock_now();
    double work = fmin(pass->model->device->batch_work / WAVE_GROWTH, seconds * SURE_WORK_RATE);
    for (bool finished = true; finished && next_wave(pass, tasks, work); work *= WAVE_GROWTH) {
        if (tasks->rollouts->decoding.decode == DECODE_GREEDY)
            finished = decoder_roll_out(pass, &decoder, sole_budget(tasks, count));
        else if (!stepwise_decode(pass, &decoder, tasks, &finished, error))
            return false;
        if (finished && !collect_wave(pass, tasks, polisher, error))
            return false;
    }
    return pass_finish(pass, error);
}

static bool run_and_polish(struct pass *pass, const struct view_task *tasks, int count,
                           struct error *error) {
    struct arena arena = {0};
    struct two_opt *polisher =
        two_opt_new(tasks->rollouts->instance, &tasks->rollouts->budget, &arena);
    bool ok =
        !arena.failed ? run_in_waves(pass, tasks, count, polisher, error) : error_no_memory(error);
    arena_free(&arena);
    return ok;
}

static void encode(void *pass) {
    encoder_run(pass);
}

// The totals of a pack that was just loaded decide where each of its arrays lies.
static struct repeat_key key_of(const struct pass *pass) {
    const struct pack *pack = &pass->pack;
    return (struct repeat_key){{(uintptr_t)pass->device_block.memory, pack->count, pack->rows,
                                pack->tours, pack->cells, pack->max_cities}};
}

// All starts in one wave, with one wait, and only each view's shortest tour comes back.
static bool run_at_once(struct pass *pass, const struct view_task *tasks, int count,
                        struct error *error) {
    // One instance takes longer to launch than to encode, and its size is likely to come again.
    if (of_one_instance(tasks, count) && pass->ops->repeat)
        pass->ops->repeat(pass->stream, key_of(pass), encode, pass);
    else
        encode(pass);
    const struct decoder decoder = decoder_begin(pass);
    rewind_starts(pass);
    next_wave(pass, tasks, INFINITY);

    pool_release_core(); // a rollout that watches its budget waits, as `finish` does
    const bool complete = decoder_roll_out(pass, &decoder, sole_budget(tasks, count));
    pass_fetch_shortest(pass, tasks);
    const bool ok = pass->ops->finish(pass->stream, error);
    pool_reclaim_core();

    for (int i = 0; ok && i < count; i++) {
        int32_t *cycle = pass->order + pass->views[i].first_row;
        if (*cycle == UNFINISHED)
            continue;
        rollouts_offer(tasks[i].rollouts, tasks[i].view, cycle, 1, NULL);
        tasks[i].rollouts->results[tasks[i].view].complete = complete;
    }
    return ok;
}

bool run_pack(struct pass *pass, const struct view_task *tasks, int count, struct error *error) {
    if (!pass_load(pass, tasks, count, error))
        return false;
    if (pass->ops->shortest && rollouts_plain(tasks->rollouts))
        return run_at_once(pass, tasks, count, error);
    if (tasks->rollouts->decoding.polish == POLISH_TWO_OPT)
        return run_and_polish(pass, tasks, count, error);
    return run_in_waves(pass, tasks, count, NULL, error);
}
