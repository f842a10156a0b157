#include "core/train/trainer.h"

#include "core/base/clock.h"
#include "core/train/sampling.h"
#include "core/train/validation.h"

#include <math.h>
#include <string.h>

struct weights *trainer_initial_weights(const struct recipe *recipe, struct arena *arena,
                                        struct error *error) {
    if (recipe->from)
        return weights_load(strcmp(recipe->from, "shipped") == 0 ? NULL : recipe->from, arena,
                            error);
    struct weights *weights = weights_new(recipe->architecture, arena);
    if (weights)
        weights_initialise(weights, seed_for(recipe, FOR_WEIGHTS));
    else
        error_no_memory(error);
    return weights;
}

bool trainer_open(struct trainer *trainer, struct arena *arena, struct error *error) {
    if (!store_open(&trainer->store, trainer->weights, trainer->device, arena, error))
        return false;
    trainer->learner = learner_open(&trainer->store, trainer->pool, error);
    if (trainer->learner)
        trainer->optimiser = optimiser_open(trainer->recipe, &trainer->store, trainer->pool, error);
    return trainer->optimiser &&
           corpus_open(&trainer->corpus, trainer->recipe, trainer->pool, arena, error);
}

void trainer_close(struct trainer *trainer) {
    optimiser_close(trainer->optimiser);
    learner_close(trainer->learner);
    store_close(&trainer->store);
    trainer->optimiser = NULL;
    trainer->learner = NULL;
}

bool trainer_learn(struct trainer *trainer, int step, double rate, struct error *error) {
    struct arena arena = {0};
    struct batch batch;
    struct loss loss = {0};
    bool ok = sample_batch(&trainer->corpus, step, &arena, &batch, error) &&
              learner_gradient(trainer->learner, &batch, &loss, error);
    arena_free(&arena);
    trainer->loss = loss.steps + loss.contrastive;
    if (ok && !isfinite(trainer->loss))
        return error_set(error, ERROR_INTERNAL, "the loss is not finite");
    return ok && optimiser_step(trainer->optimiser, step, rate, error);
}

// The step after which the curve gets its next point. The last step is one.
static int next_point(const struct trainer *trainer) {
    const struct recipe *recipe = trainer->recipe;
    const int points = validation_times(recipe, recipe->steps);
    return (int)((trainer->progress.curve.count + 1) * (int64_t)recipe->steps / points);
}

static bool add_point(struct trainer *trainer, struct error *error) {
    struct progress *progress = &trainer->progress;
    struct curve_point *point = &progress->curve.points[progress->curve.count];
    double steps = progress->step - (progress->curve.count ? (double)point[-1].step : 0);
    *point = (struct curve_point){.step = progress->step,
                                  .views = (double)progress->step * recipe_views(trainer->recipe),
                                  .seconds = progress->seconds,
                                  .loss = progress->loss_sum / steps};
    progress->loss_sum = 0;
    progress->curve.count++;
    return store_download(&trainer->store, error) && validation_gap(trainer, &point->gap, error);
}

bool trainer_step(struct trainer *trainer, struct error *error) {
    struct progress *progress = &trainer->progress;
    double began = clock_now();
    if (!trainer_learn(trainer, progress->step, learning_rate(trainer->recipe, progress->step),
                       error))
        return error_prefix(error, "step %d", progress->step + 1);
    progress->step++;
    progress->loss_sum += trainer->loss;
    bool ok = progress->step != next_point(trainer) || add_point(trainer, error);
    progress->seconds += clock_now() - began;
    return ok;
}
