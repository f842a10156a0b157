// The fields that say how to solve a problem, whatever its stops were read from.
#pragma once

#include "proto/problem.h"

// `problem` has its instance and ids, and `root` has the input's fields and settings.
bool fields_read(struct problem *problem, const json_t *root, const struct input *input,
                 const struct limits *limits, struct arena *arena, struct error *error);
