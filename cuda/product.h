// Training's matrix products. Unlike a linear layer's they may be transposed, come in batches and
// split their sums. The same product always gives the same bits.
#pragma once

#include "core/ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

// out [rows, out.columns] = scale * a · b + keep * addend, where `depth` is the inner dimension.
// Each operand is the first of `count`, and the next begins where its last row's stride ends.
struct product {
    int count, rows, depth;
    float scale;
    struct factor a, b;
    float keep;
    const float *addend; // laid out as `out` is, and it may be `out`
    struct matrix out;
};

// On tensor cores, with factors rounded to TF32, if the device is `reduced`.
void gpu_product(struct stream *stream, struct product product);

// What a stream keeps for them, from its first one on. Closing NULL does nothing.
struct multiplier;
void multiplier_close(struct multiplier *multiplier);

#ifdef __cplusplus
}
#endif
