// What a problem will cost, told beforehand. The times need only be right to a few fold, since they
// choose no more than a lane. The bytes err on the high side.
#pragma once

#include "proto/problem.h"

double cost_reading_seconds(const struct input *input);
double cost_rollout_seconds(const struct job *job, const struct device *device);
double cost_search_seconds(const struct job *job);

// Beyond the text and the job's arena, at the peak of: problem_read(), a batch of so many views of
// which the largest takes `view_bytes`, and solve_end().
size_t cost_reading_bytes(const struct input *input);
size_t cost_rollout_bytes(const struct solver *solver, int views, size_t view_bytes);
size_t cost_search_bytes(const struct job *job, const struct solver *solver);
