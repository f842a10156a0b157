#include "tests/unit/trial_inputs.h"

#include "core/ops/pack.h"

#include <math.h>

void *zeros(struct trial *t, size_t count, size_t size) {
    return trial_exact(t, arena_alloc(&t->arena, count, size), count * size);
}

static struct distance_bias random_bias(struct trial *t) {
    struct distance_bias bias = {0};
    bias.points = trial_uniform(t, 2 * t->pack.rows, 0, 1);
    bias.radius = trial_uniform(t, t->pack.rows, 0.01F, 0.5F);
    bias.slopes = t->biased ? trial_uniform(t, t->dim / HEAD_DIM, 0.05F, 3) : NULL;
    return bias;
}

struct decoder random_decoder(struct trial *t) {
    const int rows = t->pack.rows, dim = t->dim;
    struct decoder decoder;
    decoder.first = trial_matrix(t, rows, dim, 1);
    decoder.last = trial_matrix(t, rows, dim, 1);
    decoder.mean = trial_matrix(t, rows, dim, 2);
    decoder.attention.keys = trial_matrix(t, rows, dim, 1);
    decoder.attention.values = trial_matrix(t, rows, dim, 1);
    decoder.pointer.keys = trial_matrix(t, rows, dim, 3 / sqrtf(dim));
    decoder.pointer.offsets = trial_matrix(t, rows, 1, 0.5F);
    decoder.attention.bias = decoder.pointer.bias = random_bias(t);
    decoder.pointer.bias.slopes = t->biased ? trial_uniform(t, 1, 0.5F, 3) : NULL;
    return decoder;
}

struct partial_tours random_tours(struct trial *t, bool one_complete) {
    int32_t *order = ARENA_NEW(&t->arena, int32_t, t->pack.cells);
    int32_t *lengths = ARENA_NEW(&t->arena, int32_t, t->pack.tours);
    uint8_t *visited = ARENA_NEW(&t->arena, uint8_t, t->pack.cells);
    FOR_EACH_VIEW (&t->pack) {
        const int n = view->cities;
        for (int tour = 0; tour < view->tours; tour++) {
            int cell = view->first_cell + tour * n;
            for (int city = 0; city < n; city++)
                order[cell + city] = city;
            random_shuffle(&t->random, order + cell, n);
            const int choices[] = {1 + random_below(&t->random, n - 1), n - !one_complete, n - 1,
                                   1};
            int length = lengths[view->first_tour + tour] = choices[tour < 4 ? tour : 0];
            for (int i = 0; i < length; i++)
                visited[cell + order[cell + i]] = 1;
        }
    }
    struct partial_tours tours = {0};
    tours.order = trial_exact(t, order, t->pack.cells * sizeof *order);
    tours.length = trial_exact(t, lengths, t->pack.tours * sizeof *lengths);
    tours.visited = trial_exact(t, visited, t->pack.cells);
    return tours;
}

struct neighbourhood find_neighbours(struct trial *t, const float *upright) {
    const int rows = t->pack.rows;
    struct neighbourhood out;
    out.index = zeros(t, rows * NEIGHBOURS, sizeof(int32_t));
    out.features = trial_poisoned(t, rows * NEIGHBOURS * NEIGHBOUR_FEATURES);
    out.radius = trial_poisoned(t, rows);
    t->ops->neighbours(t->stream, &t->pack, upright, trial_uniform(t, 2 * rows, 0, 1), out);
    return out;
}
