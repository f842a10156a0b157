#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/problem/instance.h"

// The reference length of the TSPLIB file NAME.tsp: from an optima.csv beside it, or else from the
// tour in NAME.opt.tour. With neither, `*optimum` is NAN.
bool optimum_find(const char *path, const struct instance *instance, struct arena *arena,
                  double *optimum, struct error *error);
