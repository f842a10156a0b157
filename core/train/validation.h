// Judges the weights on the instances that are never trained on.
#pragma once

#include "core/train/trainer.h"

// The mean gap of the ×8 rollouts, in percent, with the host's copy of the weights.
bool validation_gap(const struct trainer *trainer, float *gap, struct error *error);

// How long that takes, as judged from one of the instances.
bool validation_seconds(const struct trainer *trainer, double *seconds, struct error *error);

// How often a run of this many steps validates, evenly spread and after its last step.
int validation_times(const struct recipe *recipe, int steps);
