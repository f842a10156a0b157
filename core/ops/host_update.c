// The optimiser's ops on the host.
#include "core/base/macros.h"
#include "core/ops/host.h"
#include "core/ops/host_product.h"

#include <stdlib.h>

// Summed in lanes, which compilers vectorise.
void host_sum_squares(UNUSED_STREAM, const float *values, size_t count, double *out) {
    enum { WIDTH = 8 };
    double sums[WIDTH] = {0}, sum = 0;
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        for (int lane = 0; lane < WIDTH; lane++)
            sums[lane] += (double)values[i + lane] * values[i + lane];
    for (; i < count; i++)
        sum += (double)values[i] * values[i];
    for (int lane = 0; lane < WIDTH; lane++)
        sum += sums[lane];
    *out = sum;
}

void host_adam(UNUSED_STREAM, struct update u, struct adam adam) {
    for (const struct slot *slot = u.slots; slot < u.slots + u.count; slot++)
        for (int i = slot->offset; i < slot->offset + slot->rows * slot->columns; i++)
            adam_move(&u, adam, i);
}

// There must be room after x [rows, columns] for three more of its size. The result may lie there.
static float *orthogonalise(float *x, int rows, int columns, struct error *error) {
    const bool tall = rows > columns;
    const int side = MIN(rows, columns);
    float *spare = x + rows * columns, *grams = spare + rows * columns;
    const struct matrix gram = {grams, side, side}, mix = {grams + side * side, side, side};
    const struct factor g = {gram.data, side, false}, m = {mix.data, side, false};
    for (int step = 0; step < MUON_STEPS; step++) {
        host_product(side, MAX(rows, columns), 1, (struct factor){x, columns, tall},
                     (struct factor){x, columns, !tall}, 0, gram, error);
        for (int i = 0; i < side * side; i++)
            mix.data[i] = MUON_B * gram.data[i];
        for (int i = 0; i < side; i++)
            mix.data[i * side + i] += MUON_A;
        host_product(side, side, MUON_C, g, g, 1, mix, error);
        const struct factor plain = {x, columns, false};
        host_product(rows, side, 1, tall ? plain : m, tall ? m : plain, 0,
                     (struct matrix){spare, columns, columns}, error);
        float *result = spare;
        spare = x;
        x = result;
    }
    return x;
}

static void muon_matrix(struct stream *stream, struct update u, struct muon muon,
                        struct slot slot) {
    const int count = slot.rows * slot.columns;
    float *scratch = calloc(4 * (size_t)count, sizeof *scratch);
    if (!scratch) {
        error_no_memory(&stream->error);
        return;
    }
    for (int i = 0; i < count; i++)
        scratch[i] = muon_momentum(&u, muon, slot.offset + i);
    double squares = 0;
    host_sum_squares(stream, scratch, count, &squares);
    if (sqrt(squares) > MUON_LEAST_NORM) {
        const float shrink = 1 / sqrt(squares);
        for (int i = 0; i < count; i++)
            scratch[i] *= shrink;
        const float *direction = orthogonalise(scratch, slot.rows, slot.columns, &stream->error);
        for (int i = 0; i < count; i++)
            muon_move(&u, muon, slot, slot.offset + i, direction[i]);
    }
    free(scratch);
}

void host_muon(struct stream *stream, struct update update, struct muon muon) {
    for (int i = 0; i < update.count; i++)
        muon_matrix(stream, update, muon, update.slots[i]);
}
