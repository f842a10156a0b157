#include "core/ops/cpu/simd/simd.h"
#include "core/ops/ref/ref.h"

// Only as much of the scratch memory is touched as the views need.
static struct stream *open_stream(struct device *device, struct error *error) {
    (void)device;
    return host_stream(sizeof(struct scratch), error);
}

// The reference ops serve where the time is negligible.
const struct ops SIMD(ops) = {
    HOST_OPS,
    .open_stream = open_stream,
    .neighbours = ref_neighbours,
    .linear = SIMD(linear),
    .add_norm = SIMD(add_norm),
    .attention = SIMD(attention),
    .neighbour_attention = SIMD(neighbour_attention),
    .begin_tours = ref_begin_tours,
    .query = SIMD(query),
    .pointer = SIMD(pointer),
    .select = SIMD(select),
    .branch = SIMD(branch),
    .rollout = SIMD(rollout),
    .trace = ref_trace,
    .linear_back = SIMD(linear_back),
    .add_norm_back = SIMD(add_norm_back),
    .attention_back = SIMD(attention_back),
    .neighbour_attention_back = SIMD(neighbour_attention_back),
    .query_back = SIMD(query_back),
    .pointer_loss = SIMD(pointer_loss),
};
