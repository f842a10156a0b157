// The table of operations that a back end fills, and on which core/net describes the network.
// core/ops/ref defines what each one computes, and every other back end is tested against it.
//
// Pointers to numbers point to the back end's own memory, unless marked "host". An op is queued on
// a stream and may run later; a failure stays with the stream until `finish` reports it. A stream
// belongs to one thread at a time. The result for a view never depends on what else is in its pack.
#pragma once

#include "core/base/error.h"
#include "core/base/point.h"
#include "core/ops/update.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HEAD_DIM = 16,          // the width of a head of global and decoder attention
    LOCAL_HEAD_DIM = 8,     // and of a head of neighbour attention
    NEIGHBOURS = 20,        // of each city, itself included; all of them where there are fewer
    NEIGHBOUR_FEATURES = 3, // distance / radius, radius, angle
    MAX_DIM = 256,          // of an embedding, which is a multiple of HEAD_DIM
    MAX_CITIES = 1024,      // in a view, which has at least 2
    MAX_BEAM = 1024,        // tours
};

#define LOGIT_CLIP 10.0f
#define RADIUS_MARGIN 1e-6f
#define NORM_EPSILON 1e-5f
#define LEAST_CONTRAST_LENGTH 1e-12

// One view of one instance, and where its share lies in the arrays of a pack. Those have a row for
// each city, a row for each tour, or a cell for each (tour, city). Cities count from 0 in each
// view.
struct view {
    int32_t cities, first_row;
    int32_t tours, first_tour; // it may have none
    int32_t first_cell;        // of [tours, cities]
    int32_t first_start;       // tour t begins at city (first_start + t) / width; see `begin_tours`
};

// Views of any sizes, laid end to end.
struct pack {
    int count;
    const struct view *views; // host
    const struct view *device_views;
    int rows, tours, cells;    // in all
    int max_cities, max_tours; // in any one view
};

// Columns of a wider array. Row i begins at data + i * stride. For all but `linear`, data and
// stride are multiples of 16 bytes.
struct matrix {
    float *data;
    int columns, stride;
};

static inline float *matrix_row(struct matrix matrix, int row) {
    return matrix.data + (size_t)row * matrix.stride;
}

// One side of a matrix product.
struct factor {
    const float *data;
    int stride;
    bool transposed;
};

struct linear {
    const float *weight; // [in, out]
    const float *bias;   // [out]
    int in, out;
};

struct norm {
    const float *weight, *bias; // [columns]
};

// A row has NEIGHBOURS places, nearest first. In a view with fewer cities the rest hold 0.
struct neighbourhood {
    int32_t *index;  // [rows, NEIGHBOURS]
    float *features; // [rows, NEIGHBOURS, NEIGHBOUR_FEATURES]
    float *radius;   // [rows]: the distance to the last neighbour, plus RADIUS_MARGIN
};

// Subtracts slope * D(i, j) from the score of city j as seen from city i, where
// D(i, j) = 2 ln(1 + 3 distance(i, j) / radius(i)).
struct distance_bias {
    const float *slopes; // one for each head, above 0; NULL for no bias
    const float *points; // [rows, 2]
    const float *radius; // [rows]
};

// Scores are plain dot products: their scale is folded into the weights.
struct attention {
    struct matrix keys, values; // [rows, heads * HEAD_DIM]
    struct distance_bias bias;
};

// logit(j) = LOGIT_CLIP * tanh(glimpse · keys(j) + offsets(j)), less the bias of its one slope.
struct pointer {
    struct matrix keys;    // [rows, dim]
    struct matrix offsets; // [rows, 1]
    struct distance_bias bias;
};

// Everything that a decoding step reads. Its two distance biases differ only in their slopes.
struct decoder {
    struct matrix first, last, mean; // [rows, dim]: a city's part in a query, in each role
    struct attention attention;
    struct pointer pointer;
};

// Tours in the making. Ops pass over a tour that is complete, and leave its outputs as they were.
struct partial_tours {
    int32_t *order;    // [cells]: the first `length` are the cities visited
    int32_t *length;   // [tours], at least 1
    uint8_t *visited;  // [cells], by city
    float *likelihood; // [tours]: the sum of its choices' log-probabilities; only `branch` uses it
};

// Stands for the last city of a tour that was given up.
enum { UNFINISHED = -1 };

// How the tours of a view are measured: the fields of its instance.
struct ruler {
    enum metric metric;
    int32_t start, end; // `end` is below 0 if no last stop is set
};

struct rulers {
    const struct ruler *of_view;
    const struct point *places; // [rows]
};

// Of a linear layer or a norm.
struct affine_gradient {
    float *weight, *bias;
};

struct attention_gradient {
    struct matrix queries, keys, values;
    float *slopes; // unused without a distance bias
};

struct pointer_gradient {
    struct matrix glimpses, keys, offsets;
    float *slope; // unused without a distance bias
};

// The part of a label from position `start` on, `length` cities long. Its next city is the answer.
struct stretch {
    int start, length; // the length is from 1 to n − 2
    int direction;     // 1 or −1
};

// What each tour should do next, and where its loss goes.
struct labels {
    const int32_t *next; // [tours, 2]: unvisited cities, the same one twice if only one is right
    float *losses;       // [tours]: the mean of their −log-probabilities
    float weight;        // of each tour's loss in the gradient
};

struct repeat_key {
    uint64_t words[8];
};

struct budget;
struct device;
struct stream;

struct ops {
    void (*close)(struct device *device);

    // Aligned to 64 bytes or more.
    void *(*allocate)(struct device *device, size_t bytes, struct error *error);
    void (*release)(struct device *device, void *memory);

    // Only on a device with memory of its own. It counts what every process uses, and may block.
    bool (*measure_memory)(struct device *device, size_t *used, size_t *total);

    struct stream *(*open_stream)(struct device *device, struct error *error);
    void (*close_stream)(struct stream *stream);

    // `upload` has read the host's memory when it returns; `download` has written it when `finish`
    // returns.
    void (*upload)(struct stream *stream, void *to, const void *host, size_t bytes);
    void (*download)(struct stream *stream, void *host, const void *from, size_t bytes);
    bool (*finish)(struct stream *stream, struct error *error);

    // Neighbours are chosen on `upright` [rows, 2], the instance's first view, by dx² + dy² in
    // float with no fused multiply-add, and ties go to the lower index. Only angles come from
    // `points`.
    void (*neighbours)(struct stream *stream, const struct pack *pack, const float *upright,
                       const float *points, struct neighbourhood out);

    // out = in · weight + bias for each city, and then max(0, out) if `relu`.
    void (*linear)(struct stream *stream, const struct pack *pack, struct matrix in,
                   const struct linear *layer, bool relu, struct matrix out);

    // out = norm(x + addend), for each column over the cities of each view. `out` may be x.
    void (*add_norm)(struct stream *stream, const struct pack *pack, struct matrix x,
                     struct matrix addend, const struct norm *norm, struct matrix out);

    // With `tours` NULL, each city attends to all cities of its view. Otherwise each tour attends
    // to its unvisited cities, as seen from its last one.
    void (*attention)(struct stream *stream, const struct pack *pack, struct matrix queries,
                      const struct attention *attention, const struct partial_tours *tours,
                      struct matrix out);

    // Each city attends to its neighbours, whose keys are their features. A row of `queries` has
    // NEIGHBOUR_FEATURES for each head, and one of `values` LOCAL_HEAD_DIM.
    void (*neighbour_attention)(struct stream *stream, const struct pack *pack,
                                struct matrix queries, struct matrix values,
                                struct neighbourhood neighbourhood, struct matrix out);

    // Sets each tour to its first city alone, with `width` tours in a row for each start.
    void (*begin_tours)(struct stream *stream, const struct pack *pack, int width,
                        const struct partial_tours *tours);

    // out = first(its first city) + last(its last city) + the average of mean(its unvisited
    // cities).
    void (*query)(struct stream *stream, const struct pack *pack, const struct decoder *decoder,
                  const struct partial_tours *tours, struct matrix out);

    // `out` [cells] gets each city's log-probability of coming next: -INFINITY if it is visited.
    void (*pointer)(struct stream *stream, const struct pack *pack, struct matrix glimpses,
                    const struct pointer *pointer, const struct partial_tours *tours, float *out);

    // The next two take `scores` as `pointer` leaves them: -INFINITY or NaN for a visited city.

    // Extends each tour by the unvisited city that scores highest, the lowest of equals. With
    // `draws` [tours], it first looks for the lowest one at which the running sum of exp(score)
    // passes the tour's draw. Even if all are NaN, it takes an unvisited city.
    void (*select)(struct stream *stream, const struct pack *pack, const float *scores,
                   const float *draws, const struct partial_tours *tours);

    // Every `width` tours of a view are a beam, and none is complete. Of all the ways to extend a
    // beam's tours by an unvisited city, `to` gets the `width` likeliest, in the order of their
    // cells. The lower cell wins a tie, and NaN counts as -INFINITY.
    void (*branch)(struct stream *stream, const struct pack *pack, const float *scores, int width,
                   const struct partial_tours *from, const struct partial_tours *to);

    // Optional: greedy tours of width 1, as from begin_tours and then query, attention, pointer and
    // select, into `order` [cells]. It may give up, and return false, once the budget is spent.
    bool (*rollout)(struct stream *stream, const struct pack *pack, const struct decoder *decoder,
                    int32_t *order, const struct budget *budget);

    // Optional, after `rollout`, even one that gave up: each view's shortest finished tour, the
    // first of equals, into `out` [rows]. If it has none, all of its cities are UNFINISHED. A
    // ruler's `end` counts as if it stood on the start's cheaper side.
    void (*shortest)(struct stream *stream, const struct pack *pack, struct rulers rulers,
                     const int32_t *order, int32_t *out);

    // Optional: calls `queue`, or else repeats what that did before for the same key. It may queue
    // only the encoder's ops, and the key must decide all their arguments.
    void (*repeat)(struct stream *stream, struct repeat_key key, void (*queue)(void *context),
                   void *context);

    // For training. Each NAME_back takes the inputs of NAME and the gradient of its output, and
    // adds to the gradients of those inputs, always in the same order. No tour is complete, and a
    // view may have more tours than cities.

    void (*clear)(struct stream *stream, void *memory, size_t bytes);

    // Sets each tour to its stretch of its view's label, a tour in `labels` [rows], and `next` as
    // in `struct labels`. From a single city, either way round is right.
    void (*trace)(struct stream *stream, const struct pack *pack, const int32_t *labels,
                  const struct stretch *stretches, const struct partial_tours *tours,
                  int32_t *next);

    // `rectified` is the output if there was a ReLU, and d_out is then masked in place. Otherwise
    // its data is NULL, as is that of a d_in that is not wanted.
    void (*linear_back)(struct stream *stream, const struct pack *pack, struct matrix in,
                        const struct linear *layer, struct matrix rectified, struct matrix d_out,
                        struct matrix d_in, struct affine_gradient d_layer);

    // Replaces `d`, the output's gradient, with that of x and of the addend alike.
    void (*add_norm_back)(struct stream *stream, const struct pack *pack, struct matrix x,
                          struct matrix addend, const struct norm *norm, struct matrix d,
                          struct affine_gradient d_norm);

    void (*attention_back)(struct stream *stream, const struct pack *pack, struct matrix queries,
                           const struct attention *attention, const struct partial_tours *tours,
                           struct matrix d_out, const struct attention_gradient *d);

    void (*neighbour_attention_back)(struct stream *stream, const struct pack *pack,
                                     struct matrix queries, struct matrix values,
                                     struct neighbourhood neighbourhood, struct matrix d_out,
                                     struct matrix d_queries, struct matrix d_values);

    void (*query_back)(struct stream *stream, const struct pack *pack,
                       const struct partial_tours *tours, struct matrix d_out,
                       struct matrix d_first, struct matrix d_last, struct matrix d_mean);

    // `pointer` and the loss on its output, forward and back in one.
    void (*pointer_loss)(struct stream *stream, const struct pack *pack, struct matrix glimpses,
                         const struct pointer *pointer, const struct partial_tours *tours,
                         const struct labels *labels, const struct pointer_gradient *d);

    // The contrastive term, which draws two views of one instance together and other instances
    // apart. `vectors` is [2 * pairs, size]: each instance's first view, and then each one's
    // second. Writes the term, and replaces the vectors with `weight` times its gradient.
    void (*contrast)(struct stream *stream, float *vectors, int pairs, int size, double weight,
                     double *term);

    // The optimiser's, which core/ops/update.h describes. Their arrays need no alignment.
    void (*sum_squares)(struct stream *stream, const float *values, size_t count, double *out);
    void (*adam)(struct stream *stream, struct update update, struct adam adam);
    void (*muon)(struct stream *stream, struct update update, struct muon muon);

    // Only on a device with `streams`, which folds its weights from a table of terms.
    void (*sum_terms)(struct stream *stream, struct sums sums);
};

// An open back end. Any thread may use it, and a back end may extend it with fields of its own.
struct device {
    const struct ops *ops;
    const char *backend; // as replies name it
    char name[128];      // of the hardware or instruction set

    // How many packs of many views it runs at once. 0 means that it computes on the calling thread,
    // so that views should be spread over the cores, one to a pack.
    int streams;

    // The most work that is worth putting in one batch. A view's is about tours * cities².
    double batch_work;

    // If this is not 0, a batch is full at this many cities instead. The device then runs all of a
    // view's tours side by side, so a few of them take as long as all.
    int batch_rows;

    bool reduced; // the operands of its products may be rounded to 11 bits
};

struct device_options {
    bool exact; // keep all products in float32
};

// A module exports a function of this type and name.
typedef struct device *device_open_fn(const struct device_options *options, struct error *error);
#define DEVICE_OPEN_SYMBOL "tour_device_open"

#ifdef __cplusplus
}
#endif
