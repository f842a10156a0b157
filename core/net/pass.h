// A stream and the memory for one pack of views on its way through the network. All of it is
// reserved when the pack is loaded, and kept for the next one. It belongs to one thread at a time.
#pragma once

#include "core/net/model.h"
#include "core/net/rollouts.h"

// What a layer computes, with a row for each city. Training keeps it all for the way back;
// otherwise layers and steps share their memory.
struct activations {
    struct matrix input;
    struct matrix projected; // the queries, keys and values of both kinds of attention
    struct matrix heads;     // their outputs
    struct matrix combined, merged;
    struct matrix hidden, contracted;
    struct matrix output;
};

struct pass {
    const struct model *model;
    const struct ops *ops;
    struct stream *stream;
    bool training;
    enum decode decode; // of the pack
    struct pack pack;

    // On the device.
    struct view *device_views;
    float *upright, *points; // [rows, 2]
    struct neighbourhood neighbourhood;
    struct activations layers[MAX_LAYERS];
    struct matrix decoded;           // the arrays of a `struct decoder`
    struct matrix queries, glimpses; // [tours, dim]
    struct partial_tours tours;
    float *scores; // [cells]; not in training

    // On the device, for the stepwise decoders.
    float *draws;                     // [tours]
    struct partial_tours spare_tours; // a beam's next step

    // On the device, if it has the op `shortest`.
    struct ruler *rulers;
    struct point *places; // [rows]
    int32_t *shortest;    // [rows]

    // On the device, in training alone. A d_NAME is the gradient of NAME.
    int32_t *labels;           // [rows]
    struct stretch *stretches; // [tours]
    int32_t *next;             // and `losses`, as in `struct labels`
    float *losses;
    struct matrix contrast_hidden; // [rows, dim]
    struct matrix d_embeddings, d_heads, d_queries, d_glimpses;
    float *d_wide;  // for the output of any linear layer
    float *d_model; // an image, which the pass's owner provides

    // On the host.
    struct view *views;
    float *staged_points; // [rows, 2]
    struct ruler *staged_rulers;
    struct point *staged_places;
    int32_t *order;        // [cells]
    float *staged_numbers; // [tours]

    struct block {
        char *memory;
        size_t size, used;
    } device_block, host_block;
    struct pass *next_spare; // for its owner's list
};

struct pass *pass_open(const struct model *model, bool training, struct error *error);
void pass_close(struct pass *pass);

// Reserves memory for a pack with this `count` and these totals. The caller then fills in
// pass->views, calls pass_arrange() and uploads the points.
bool pass_reserve(struct pass *pass, const struct pack *totals, struct error *error);

// Does all that for these views, which have one kind of decoder, with their largest first waves.
bool pass_load(struct pass *pass, const struct view_task *tasks, int count, struct error *error);

// How many of a view's tours to make at once, if the caller would like `wanted`.
int pass_wave(const struct pass *pass, const struct rollouts *rollouts, int wanted);

// Queues the download of each view's shortest tour, to pass->order [rows].
void pass_fetch_shortest(struct pass *pass, const struct view_task *tasks);

// Call this after changing `tours` or `first_start` in pass->views.
void pass_arrange(struct pass *pass);

// Waits for the stream, and lends the core to other work if the device is not the CPU.
bool pass_finish(struct pass *pass, struct error *error);
