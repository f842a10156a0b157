// The contrastive term on the host.
#include "core/base/arena.h"
#include "core/ops/host.h"
#include "core/ops/host_product.h"

#include <math.h>

static double dot(const float *a, const float *b, int size) {
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

// Returns the term for one instance's similarities, and replaces them with its gradient.
static double judge_row(float *similarities, int pairs, int own) {
    double others = 0;
    for (int b = 0; b < pairs; b++)
        others += b == own ? 0 : expf(similarities[b]);
    double term = log(others) - similarities[own];
    for (int b = 0; b < pairs; b++)
        similarities[b] = b == own ? -1 : expf(similarities[b]) / others;
    return term;
}

void host_contrast(struct stream *stream, float *vectors, int pairs, int size, double weight,
                   double *term) {
    struct error *error = &stream->error;
    struct arena arena = {0};
    const size_t half = (size_t)pairs * size;
    double *lengths = ARENA_NEW(&arena, double, 2 * pairs);
    float *similarities = ARENA_NEW(&arena, float, pairs *pairs);
    float *d_units = ARENA_NEW(&arena, float, 2 * half);
    if (arena.failed) {
        arena_free(&arena);
        error_no_memory(error);
        return;
    }
    for (int v = 0; v < 2 * pairs; v++) {
        float *vector = vectors + (size_t)v * size;
        lengths[v] = fmax(sqrt(dot(vector, vector, size)), LEAST_CONTRAST_LENGTH);
        for (int i = 0; i < size; i++)
            vector[i] /= lengths[v];
    }

    const struct factor first = {vectors, size, false}, second = {vectors + half, size, false};
    host_product(pairs, size, 1, first, (struct factor){second.data, size, true}, 0,
                 (struct matrix){similarities, pairs, pairs}, error);
    *term = 0;
    for (int a = 0; a < pairs; a++)
        *term += judge_row(similarities + a * pairs, pairs, a) / pairs;
    host_product(pairs, pairs, weight / pairs, (struct factor){similarities, pairs, false}, second,
                 0, (struct matrix){d_units, size, size}, error);
    host_product(pairs, pairs, weight / pairs, (struct factor){similarities, pairs, true}, first, 0,
                 (struct matrix){d_units + half, size, size}, error);

    for (int v = 0; v < 2 * pairs; v++) {
        float *unit = vectors + (size_t)v * size, *d_unit = d_units + (size_t)v * size;
        double along = dot(unit, d_unit, size);
        for (int i = 0; i < size; i++)
            unit[i] = (d_unit[i] - along * unit[i]) / lengths[v];
    }
    arena_free(&arena);
}
