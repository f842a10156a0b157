// What all kernels share. A grid's x counts views, since only x may exceed 65,535; its y counts
// blocks within the largest view, and a block past the end of a smaller view returns at once.
//
// nvcc is told not to fuse products with sums, so a kernel has exactly the fmaf() that it shows.
#pragma once

#include "cuda/gpu.h"
#include "cuda/kernels/warp.cuh"

#include <math.h>

#define LOG2_E 1.44269504f
#define LN_2 0.693147181f

enum { DEFAULT_SHARED_BYTES = 48 << 10 }; // a kernel has to ask for more

static __host__ __device__ inline int divide_up(int count, int size) {
    return (count + size - 1) / size;
}

DEVICE int lane_number() {
    return (int)threadIdx.x % WARP;
}

DEVICE int warp_number() {
    return (int)threadIdx.x / WARP;
}

// These two count through all the blocks of a view.
DEVICE int thread_in_view() {
    return (int)(blockIdx.y * blockDim.x) + fresh_thread_number();
}

DEVICE int warp_in_view() {
    return thread_in_view() / WARP;
}

// The sum over this lane and those before it.
template <typename T> DEVICE T warp_running_sum(T value) {
    UNROLL
    for (int back = 1; back < WARP; back *= 2) {
        const T earlier = warp_read(value, (lane_number() + WARP - back) % WARP);
        value += lane_number() >= back ? earlier : 0;
    }
    return value;
}

DEVICE float *row_of(struct matrix matrix, int row) {
    return matrix.data + (size_t)row * matrix.stride;
}

DEVICE float2 point_of(const float *points, int row) {
    return make_float2(points[2 * (size_t)row], points[2 * (size_t)row + 1]);
}

// Where a tour's share of an array of cells begins.
DEVICE size_t first_cell_of(struct view view, int tour) {
    return (size_t)view.first_cell + tour * view.cities;
}

struct grid {
    int x, y, threads;
    int shared_bytes;
};

// Queues a kernel, unless the stream has failed or the grid is empty.
template <typename... Parameters, typename... Arguments>
static void launch(struct stream *stream, const char *action, struct grid grid,
                   void (*kernel)(Parameters...), Arguments... arguments) {
    if (!stream_healthy(stream) || grid.x == 0 || grid.y == 0)
        return;
    // The limit belongs to the kernel and not to the launch, so all streams set the same one.
    if (grid.shared_bytes > DEFAULT_SHARED_BYTES &&
        !stream_check(stream,
                      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           stream->gpu->shared_bytes),
                      action))
        return;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(grid.x, grid.y);
    config.blockDim = dim3(grid.threads);
    config.dynamicSmemBytes = grid.shared_bytes;
    config.stream = stream->queue;
    stream_check(stream, cudaLaunchKernelEx(&config, kernel, arguments...), action);
}
