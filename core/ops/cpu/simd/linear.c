#include "core/ops/cpu/simd/simd.h"
#include "core/ops/host_product.h"
#include "core/ops/pack.h"

static struct factor factor(struct matrix matrix, bool transposed) {
    return (struct factor){matrix.data, matrix.stride, transposed};
}

// One product for each view, since a row's rounding can depend on how many rows there are.
void SIMD(linear)(struct stream *stream, const struct pack *pack, struct matrix in,
                  const struct linear *layer, bool relu, struct matrix out) {
    const int width = layer->out;
    FOR_EACH_VIEW (pack) {
        struct matrix part = from_row(out, view->first_row);
        for (int row = 0; row < view->cities; row++)
            memcpy(matrix_row(part, row), layer->bias, width * sizeof(float));
        host_product(view->cities, layer->in, 1, factor(from_row(in, view->first_row), false),
                     (struct factor){layer->weight, width, false}, 1, part, &stream->error);
        for (int row = 0; relu && row < view->cities; row++) {
            float *values = matrix_row(part, row);
            for (int o = 0; o < width; o++)
                values[o] = values[o] < 0 ? 0 : values[o];
        }
    }
}

void SIMD(linear_back)(struct stream *stream, const struct pack *pack, struct matrix in,
                       const struct linear *layer, struct matrix rectified, struct matrix d_out,
                       struct matrix d_in, struct affine_gradient d_layer) {
    const int width = layer->out;
    for (int row = 0; row < pack->rows; row++) {
        float *d = matrix_row(d_out, row);
        if (rectified.data) {
            const float *out = matrix_row(rectified, row);
            for (int o = 0; o < width; o++) {
                float passed = d[o];
                d[o] = out[o] > 0 ? passed : 0;
            }
        }
        for (int o = 0; o < width; o++)
            d_layer.bias[o] += d[o];
    }
    host_product(layer->in, pack->rows, 1, factor(in, true), factor(d_out, false), 1,
                 (struct matrix){d_layer.weight, width, width}, &stream->error);
    if (d_in.data)
        host_product(pack->rows, width, 1, factor(d_out, false),
                     (struct factor){layer->weight, width, true}, 1, d_in, &stream->error);
}
