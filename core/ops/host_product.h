// Matrix products on the host, on the calling thread.
#pragma once

#include "core/ops/ops.h"

// out [rows, out.columns] = scale * a · b + keep * out, where `depth` is the inner dimension.
// A failure is written to `error`, which is otherwise left alone.
void host_product(int rows, int depth, float scale, struct factor a, struct factor b, float keep,
                  struct matrix out, struct error *error);
