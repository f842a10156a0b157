// What the files of this folder share. Each is compiled once for each SIMD_LEVEL.
#pragma once

#include "core/ops/cpu/simd/group.h"
#include "core/ops/host.h"

enum { CITY_WORDS = MAX_CITIES / 64 };

// A tour of the fused rollout.
struct walker {
    int index, first, last;
    uint64_t visited[CITY_WORDS];
};

struct scratch {
    struct stream stream;
    struct group group;
    vec d_glimpses[MAX_DIM], d_scores[MAX_CITIES];
    uint16_t seen[MAX_CITIES];
    struct walker walkers[MAX_CITIES];
    float sums[MAX_CITIES * MAX_DIM]; // [tours, dim]: of `mean` over the unvisited cities
};

static inline struct scratch *scratch_of(struct stream *stream) {
    return (struct scratch *)stream;
}

static inline struct matrix from_row(struct matrix matrix, int row) {
    matrix.data = matrix_row(matrix, row);
    return matrix;
}

OP(linear) SIMD(linear);
OP(add_norm) SIMD(add_norm);
OP(attention) SIMD(attention);
OP(neighbour_attention) SIMD(neighbour_attention);
OP(query) SIMD(query);
OP(pointer) SIMD(pointer);
OP(select) SIMD(select);
OP(branch) SIMD(branch);
OP(rollout) SIMD(rollout);
OP(linear_back) SIMD(linear_back);
OP(add_norm_back) SIMD(add_norm_back);
OP(attention_back) SIMD(attention_back);
OP(neighbour_attention_back) SIMD(neighbour_attention_back);
OP(query_back) SIMD(query_back);
OP(pointer_loss) SIMD(pointer_loss);
