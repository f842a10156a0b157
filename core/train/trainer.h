// A training run: the state that a checkpoint holds, and the step that advances it.
#pragma once

#include "core/train/corpus.h"
#include "core/train/curve.h"
#include "core/train/learner.h"
#include "core/train/optimiser.h"

// Where a run stands. Random numbers follow from the step, so they have no state to keep.
struct progress {
    int step; // those taken
    double seconds;
    double loss_sum; // since the curve's last point
    struct curve curve;
};

struct trainer {
    const struct recipe *recipe;
    struct weights *weights;
    struct device *device;
    struct pool *pool;

    struct corpus corpus;
    struct store store; // on a GPU, `weights` is as of its last download
    struct optimiser *optimiser;
    struct learner *learner;
    struct progress progress;
    double loss; // of the last step
};

// The weights that a recipe starts from.
struct weights *trainer_initial_weights(const struct recipe *recipe, struct arena *arena,
                                        struct error *error);

// The caller sets the first four fields, zeroes the others, and closes it even after a failure.
bool trainer_open(struct trainer *trainer, struct arena *arena, struct error *error);
void trainer_close(struct trainer *trainer);

// From the samples of a step to the update of the weights, at this learning rate.
bool trainer_learn(struct trainer *trainer, int step, double rate, struct error *error);

// Takes the next step, and adds a point to the curve if one is due.
bool trainer_step(struct trainer *trainer, struct error *error);
