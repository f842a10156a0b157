// The module's entry: finds the GPU and fills the op table.
#include "cuda/cublas.h"
#include "cuda/gpu.h"
#include "cuda/training.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_CAPABILITY = 75 };

// One stream computes while another copies or waits for its host, and the third keeps small
// problems moving while both are busy with long ones.
enum { STREAMS = 3 };

// A multiprocessor rolls out one view of 100 cities at a time, so these fill the card twice over.
enum { ROWS_PER_MULTIPROCESSOR = 200 };
#define WORK_PER_MULTIPROCESSOR 3.45e6

static void close_device(struct device *device) {
    struct gpu *gpu = (struct gpu *)device;
    cublas_close(gpu->cublas);
    free(gpu);
}

static void *allocate(struct device *device, size_t bytes, struct error *error) {
    (void)device;
    void *memory = NULL;
    // A request for no bytes would succeed with NULL, which callers take for failure.
    cudaError_t status = cudaMalloc(&memory, bytes ? bytes : 1);
    return cuda_check(status, "allocate device memory", error) ? memory : NULL;
}

static void release(struct device *device, void *memory) {
    (void)device;
    cudaFree(memory);
}

static bool measure_memory(struct device *device, size_t *used, size_t *total) {
    (void)device;
    size_t unused = 0;
    if (cudaMemGetInfo(&unused, total) != cudaSuccess)
        return false;
    *used = *total - unused;
    return true;
}

static const struct ops ops = {
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .measure_memory = measure_memory,
    .open_stream = gpu_open_stream,
    .close_stream = gpu_close_stream,
    .upload = gpu_upload,
    .download = gpu_download,
    .finish = gpu_finish,
    .neighbours = gpu_neighbours,
    .linear = gpu_linear,
    .add_norm = gpu_add_norm,
    .attention = gpu_attention,
    .neighbour_attention = gpu_neighbour_attention,
    .begin_tours = gpu_begin_tours,
    .query = gpu_query,
    .pointer = gpu_pointer,
    .select = gpu_select,
    .branch = gpu_branch,
    .rollout = gpu_rollout,
    .shortest = gpu_shortest,
    .repeat = gpu_repeat,
    .clear = gpu_clear,
    .trace = gpu_trace,
    .linear_back = gpu_linear_back,
    .add_norm_back = gpu_add_norm_back,
    .attention_back = gpu_attention_back,
    .neighbour_attention_back = gpu_neighbour_attention_back,
    .query_back = gpu_query_back,
    .pointer_loss = gpu_pointer_loss,
    .contrast = gpu_contrast,
    .sum_squares = gpu_sum_squares,
    .adam = gpu_adam,
    .muon = gpu_muon,
    .sum_terms = gpu_sum_terms,
};

// The runtime gives one status both for an old driver and for none.
static bool check_driver(struct error *error) {
    int version = 0;
    if (!cuda_check(cudaDriverGetVersion(&version), "ask for the driver's version", error))
        return false;
    if (version == 0)
        return error_set(error, ERROR_DEVICE, "no NVIDIA driver is installed");
    if (version / 1000 < CUDART_VERSION / 1000)
        return error_set(error, ERROR_DEVICE,
                         "the NVIDIA driver supports CUDA %d.%d, and this build needs CUDA %d",
                         version / 1000, version % 1000 / 10, CUDART_VERSION / 1000);
    return true;
}

// Device 0 is every thread's default, so no thread has to choose it.
static bool find_gpu(struct cudaDeviceProp *properties, struct error *error) {
    if (!check_driver(error) ||
        !cuda_check(cudaGetDeviceProperties(properties, 0), "find a GPU", error))
        return false;
    if (properties->major * 10 + properties->minor < OLDEST_CAPABILITY)
        return error_set(error, ERROR_DEVICE,
                         "the %s has compute capability %d.%d, and %d.%d or later is needed",
                         properties->name, properties->major, properties->minor,
                         OLDEST_CAPABILITY / 10, OLDEST_CAPABILITY % 10);
    return cuda_check(cudaSetDevice(0), "open the GPU", error);
}

device_open_fn tour_device_open;

struct device *tour_device_open(const struct device_options *options, struct error *error) {
    struct cudaDeviceProp properties;
    if (!find_gpu(&properties, error))
        return NULL;
    struct gpu *gpu = malloc(sizeof *gpu);
    if (!gpu) {
        error_no_memory(error);
        return NULL;
    }
    *gpu = (struct gpu){
        .device = {.ops = &ops,
                   .backend = "cuda",
                   .streams = STREAMS,
                   .batch_work = WORK_PER_MULTIPROCESSOR * properties.multiProcessorCount,
                   .batch_rows = ROWS_PER_MULTIPROCESSOR * properties.multiProcessorCount,
                   .reduced = !options->exact && tensor_kernels_run_here()},
        .cublas = cublas_open(error),
        .multiprocessors = properties.multiProcessorCount,
        .shared_bytes = (int)properties.sharedMemPerBlockOptin,
    };
    if (!gpu->cublas) {
        free(gpu);
        return NULL;
    }
    snprintf(gpu->device.name, sizeof gpu->device.name, "%.*s", (int)sizeof gpu->device.name - 1,
             properties.name);
    return &gpu->device;
}
