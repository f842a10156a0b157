// What the ops that change the weights take, and the arithmetic that all back ends share.
#pragma once

#include "core/base/macros.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// One parameter's place in the arrays of an update.
struct slot {
    int32_t offset, rows, columns;
};

// A step for some of the parameters.
struct update {
    int count;
    const struct slot *slots; // host
    const struct slot *device_slots;
    float *values, *mean, *square; // the last two are the gradient's moments
    const float *gradient;
    float clip; // a factor on the gradient
    float rate;
};

struct adam {
    float beta1, beta2;
    float unbias;        // a factor on the mean square
    float coupled_decay; // of the values, added to the gradient
};

// Moves the number at `i`.
ON_ANY_DEVICE void adam_move(const struct update *u, struct adam a, int i) {
    const float gradient = u->clip * u->gradient[i] + a.coupled_decay * u->values[i];
    u->mean[i] = a.beta1 * u->mean[i] + (1 - a.beta1) * gradient;
    u->square[i] = a.beta2 * u->square[i] + (1 - a.beta2) * gradient * gradient;
    u->values[i] -= u->rate * u->mean[i] / (sqrtf(u->square[i] * a.unbias) + 1e-8F);
}

// Muon scales a matrix of Nesterov's momentum to a norm of 1, and brings its singular values close
// to 1 by steps of x ← (A + B·G + C·G²)·x, where G is the smaller of x's two Gram matrices. A
// matrix with less than the least norm is one that the recipe has no use for, and stays as it is.
enum { MUON_STEPS = 5 };
#define MUON_A 3.4445F
#define MUON_B (-4.7750F)
#define MUON_C 2.0315F
#define MUON_LEAST_NORM 1e-20

struct muon {
    float momentum, decay;
};

// Updates the mean at `i`, and returns Nesterov's momentum.
ON_ANY_DEVICE float muon_momentum(const struct update *u, struct muon m, int i) {
    u->mean[i] = m.momentum * u->mean[i] + u->clip * u->gradient[i];
    return m.momentum * u->mean[i] + u->clip * u->gradient[i];
}

// Scaled so that a number moves about as far as under Adam at the same rate.
ON_ANY_DEVICE void muon_move(const struct update *u, struct muon m, struct slot slot, int i,
                             float direction) {
    const float rate = u->rate * 0.2F * sqrtf(slot.rows > slot.columns ? slot.rows : slot.columns);
    u->values[i] = (1 - u->rate * m.decay) * u->values[i] - rate * direction;
}

// Above 0, and finite.
ON_ANY_DEVICE float bounded_exp(float x) {
    return expf(fminf(fmaxf(x, -40), 40));
}

// scale * *a * *b. With no b it is scale * *a, or scale * bounded_exp(*a) if `exponential`.
struct term {
    const float *a, *b;
    float scale;
    bool exponential;
};

// out[i] is the sum of the terms from starts[i] up to starts[i + 1], none of which reads `out`.
struct sums {
    int count;
    const int32_t *starts;
    const struct term *terms;
    float *out;
};
