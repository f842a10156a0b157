// The device and its streams, as the module's own files see them.
#pragma once

#include "core/ops/ops.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_DOWNLOADS = 64 };

struct gpu {
    struct device device;
    struct cublas *cublas;
    int multiprocessors;
    int shared_bytes; // the most that a block may ask for
};

// Bytes that are on their way to pinned memory, and go on to `host` after the next wait.
struct download {
    void *host;
    const void *staged;
    size_t bytes;
};

struct stream {
    const struct gpu *gpu;
    cudaStream_t queue;
    cudaEvent_t idle;
    struct error failure; // the first since `finish`; while there is one, nothing is queued
    struct products *products;
    struct multiplier *multiplier;
    struct graphs *graphs;

    char *staging; // pinned; it fills from the front, and empties at each wait
    size_t staged;
    struct download downloads[MAX_DOWNLOADS];
    int download_count;

    void *scratch;
    size_t scratch_bytes;
    volatile int *stop; // pinned; a long kernel gives up once it reads 1 here
};

// Turns a status into an error that says what could not be done: `action` follows "could not".
bool cuda_check(cudaError_t status, const char *action, struct error *error);

bool stream_healthy(const struct stream *stream);

// Keeps the stream's first failure, and returns whether it has none.
bool stream_check(struct stream *stream, cudaError_t status, const char *action);

// Device memory for the next kernel's own use, or NULL if the stream has failed. The stream owns
// it, and may move it, so the ops that gpu_repeat() records must do without.
void *stream_scratch(struct stream *stream, size_t bytes);

// Waits for all that is queued. If the budget is spent first, it sets `stop` and returns false.
bool stream_wait_within(struct stream *stream, const struct budget *budget);

// The entries of the op table. core/ops/ops.h says what each one does.
struct stream *gpu_open_stream(struct device *device, struct error *error);
void gpu_close_stream(struct stream *stream);
void gpu_upload(struct stream *stream, void *to, const void *host, size_t bytes);
void gpu_download(struct stream *stream, void *host, const void *from, size_t bytes);
bool gpu_finish(struct stream *stream, struct error *error);
void gpu_neighbours(struct stream *stream, const struct pack *pack, const float *upright,
                    const float *points, struct neighbourhood out);
void gpu_linear(struct stream *stream, const struct pack *pack, struct matrix in,
                const struct linear *layer, bool relu, struct matrix out);
void gpu_add_norm(struct stream *stream, const struct pack *pack, struct matrix x,
                  struct matrix addend, const struct norm *norm, struct matrix out);
void gpu_attention(struct stream *stream, const struct pack *pack, struct matrix queries,
                   const struct attention *attention, const struct partial_tours *tours,
                   struct matrix out);
void gpu_neighbour_attention(struct stream *stream, const struct pack *pack, struct matrix queries,
                             struct matrix values, struct neighbourhood neighbourhood,
                             struct matrix out);
void gpu_begin_tours(struct stream *stream, const struct pack *pack, int width,
                     const struct partial_tours *tours);
void gpu_query(struct stream *stream, const struct pack *pack, const struct decoder *decoder,
               const struct partial_tours *tours, struct matrix out);
void gpu_pointer(struct stream *stream, const struct pack *pack, struct matrix glimpses,
                 const struct pointer *pointer, const struct partial_tours *tours, float *out);
void gpu_select(struct stream *stream, const struct pack *pack, const float *scores,
                const float *draws, const struct partial_tours *tours);
void gpu_branch(struct stream *stream, const struct pack *pack, const float *scores, int width,
                const struct partial_tours *from, const struct partial_tours *to);
bool gpu_rollout(struct stream *stream, const struct pack *pack, const struct decoder *decoder,
                 int32_t *order, const struct budget *budget);
void gpu_shortest(struct stream *stream, const struct pack *pack, struct rulers rulers,
                  const int32_t *order, int32_t *out);
void gpu_repeat(struct stream *stream, struct repeat_key key, void (*queue)(void *context),
                void *context);

// Frees what gpu_repeat() has kept for a stream that is idle.
void graphs_close(struct graphs *graphs);

bool tensor_kernels_run_here(void);

// The cities' `attention`. Returns false, and queues nothing, if the card or the model does not
// suit it.
bool tensor_attention(struct stream *stream, const struct pack *pack, struct matrix queries,
                      const struct attention *attention, struct matrix out);

// `linear` for rows that are not made of aligned groups of four, such as the embedding's points.
void gpu_narrow_linear(struct stream *stream, int rows, struct matrix in,
                       const struct linear *layer, bool relu, struct matrix out);

#ifdef __cplusplus
}
#endif
