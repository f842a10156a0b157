// How many steps a run can take in a given time.
#pragma once

#include "core/train/trainer.h"

// In seconds.
struct pace {
    double step;       // without labelling
    double labelling;  // of a batch whose instances are all new
    double validation; // each time
};

// Times steps for about `seconds`, and leaves the trainer as it was. It must be at its first step.
bool pace_measure(struct trainer *trainer, double seconds, struct pace *pace, struct error *error);

// The most steps that fit in `seconds`, which may be 0.
int pace_steps(const struct pace *pace, const struct corpus *corpus, double seconds);
