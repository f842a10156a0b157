#include "core/net/stepwise.h"

#include "core/base/random.h"
#include "core/net/network.h"

#include <math.h>

// A GPU's queue would otherwise run far ahead of the check on the budget.
enum { STEPS_BETWEEN_WAITS = 8 };

static void upload_for_each_tour(struct pass *pass, float *to) {
    pass->ops->upload(pass->stream, to, pass->staged_numbers, pass->pack.tours * sizeof *to);
}

// Each choice has a random number of its own, so a sample is the same in any wave, and more starts
// or a greater width only add samples.
static float draw(const struct decoding *decoding, int view, int tour, int length) {
    const uint64_t start = view * MAX_CITIES + tour / decoding->width;
    const uint64_t sample = start * MAX_WIDTH + tour % decoding->width;
    struct random random = random_stream(decoding->seed, sample * MAX_CITIES + length);
    return (float)(random_bits(&random) >> 40) * 0x1p-24F;
}

static void extend_samples(struct pass *pass, const struct view_task *tasks, int length) {
    for (int i = 0; i < pass->pack.count; i++) {
        const struct view *view = &pass->views[i];
        for (int tour = 0; tour < view->tours; tour++)
            pass->staged_numbers[view->first_tour + tour] =
                draw(&tasks->rollouts->decoding, tasks[i].view, view->first_start + tour, length);
    }
    upload_for_each_tour(pass, pass->draws);
    pass->ops->select(pass->stream, &pass->pack, pass->scores, pass->draws, &pass->tours);
}

// A beam begins as copies of one tour. All but the first are impossible, so their extensions only
// fill the places that are left over.
static void begin_beams(struct pass *pass, int width) {
    for (int tour = 0; tour < pass->pack.tours; tour++)
        pass->staged_numbers[tour] = tour % width == 0 ? 0 : -INFINITY;
    upload_for_each_tour(pass, pass->tours.likelihood);
}

static void extend_beams(struct pass *pass, int width) {
    const struct partial_tours parents = pass->tours;
    pass->tours = pass->spare_tours;
    pass->spare_tours = parents;
    pass->ops->branch(pass->stream, &pass->pack, pass->scores, width, &parents, &pass->tours);
}

bool stepwise_decode(struct pass *pass, const struct decoder *decoder,
                     const struct view_task *tasks, bool *finished, struct error *error) {
    const struct rollouts *rollouts = tasks->rollouts;
    const int width = rollouts->decoding.width;
    const bool beam = rollouts->decoding.decode == DECODE_BEAM;
    pass->ops->begin_tours(pass->stream, &pass->pack, width, &pass->tours);
    if (beam)
        begin_beams(pass, width);
    int length = 1;
    for (; length < rollouts->instance->n && !budget_spent(&rollouts->budget); length++) {
        decoder_score(pass, decoder);
        if (beam)
            extend_beams(pass, width);
        else
            extend_samples(pass, tasks, length);
        if (length % STEPS_BETWEEN_WAITS == 0 && !pass_finish(pass, error))
            return false;
    }
    *finished = length == rollouts->instance->n;
    return true;
}
