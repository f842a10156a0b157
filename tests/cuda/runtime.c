// The device, its streams, its launches and their graphs.
#include "tests/cuda/stand_in.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// A small card with tensor cores, and the least shared memory of any that is supported, so that
// small tests need tiles.
enum {
    MULTIPROCESSORS = 2,
    SHARED_BYTES = 64 << 10,
    DEFAULT_SHARED_BYTES = 48 << 10,
    MAX_GRID_Y = 65535,
    MAX_KERNELS = 64,
    MAX_ARGUMENT_BYTES = 4096,
};

struct work {
    struct work *next;
    work_fn *run;
    cudaLaunchConfig_t launch; // all zero for work that is not a kernel
    size_t bytes;
    _Alignas(16) char closure[];
};

struct queue {
    struct queue *next;
    struct work *first, **end;
    bool queried;          // since the last work was queued
    struct queue *capture; // a graph, which takes the work instead
};

struct event {
    struct queue *queue;
};

static struct {
    pthread_mutex_t lock;
    struct queue *queues;
    _Atomic cudaError_t status;
    atomic_int graph_launches;
    struct limit {
        const void *kernel;
        size_t shared_bytes;
    } limits[MAX_KERNELS];
} gpu = {.lock = PTHREAD_MUTEX_INITIALIZER};

cudaError_t stand_in_status(void) {
    return gpu.status;
}

void stand_in_fault(void) {
    gpu.status = cudaErrorIllegalAddress;
}

const char *cudaGetErrorName(cudaError_t status) {
    return status == cudaErrorInvalidValue           ? "cudaErrorInvalidValue"
           : status == cudaErrorMemoryAllocation     ? "cudaErrorMemoryAllocation"
           : status == cudaErrorInvalidConfiguration ? "cudaErrorInvalidConfiguration"
           : status == cudaErrorIllegalAddress       ? "cudaErrorIllegalAddress"
                                                     : "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t status) {
    return status == cudaErrorMemoryAllocation ? "out of memory" : "refused by the stand-in";
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return device == 0 ? gpu.status : cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    *properties =
        (struct cudaDeviceProp){"GPU stand-in", STAND_IN_MAJOR, 0, MULTIPROCESSORS, SHARED_BYTES};
    return cudaSetDevice(device);
}

// The caller holds the lock.
static void run_queue(struct queue *queue) {
    for (struct work *work = queue->first, *next; work; work = next) {
        next = work->next;
        if (gpu.status == cudaSuccess && work->launch.blockDim.x)
            run_grid(&work->launch, work->run, work->closure);
        else if (gpu.status == cudaSuccess)
            work->run(work->closure);
        free(work);
    }
    queue->first = NULL;
    queue->end = &queue->first;
}

void stand_in_finish_all(void) {
    pthread_mutex_lock(&gpu.lock);
    for (struct queue *queue = gpu.queues; queue; queue = queue->next)
        run_queue(queue);
    pthread_mutex_unlock(&gpu.lock);
}

// The default stream is refused: it would make the module's streams wait for each other.
static cudaError_t enqueue(cudaLaunchConfig_t launch, work_fn *run, const void *closure,
                           size_t bytes) {
    struct queue *queue = launch.stream;
    if (gpu.status != cudaSuccess)
        return gpu.status;
    if (!queue)
        return cudaErrorInvalidValue;
    if (queue->capture)
        queue = queue->capture;
    struct work *work = malloc(sizeof *work + bytes);
    if (!work)
        return cudaErrorMemoryAllocation;
    *work = (struct work){.run = run, .launch = launch, .bytes = bytes};
    memcpy(work->closure, closure, bytes);
    pthread_mutex_lock(&gpu.lock);
    *queue->end = work;
    queue->end = &work->next;
    queue->queried = false;
    pthread_mutex_unlock(&gpu.lock);
    return cudaSuccess;
}

cudaError_t stand_in_enqueue(cudaStream_t stream, work_fn *run, const void *closure, size_t bytes) {
    return enqueue((cudaLaunchConfig_t){.stream = stream}, run, closure, bytes);
}

// Returns the kernel's limit on shared memory, after changing it unless `bytes` is 0.
static size_t shared_limit(const void *kernel, size_t bytes) {
    pthread_mutex_lock(&gpu.lock);
    struct limit *limit = gpu.limits;
    while (limit->kernel && limit->kernel != kernel)
        if (++limit == gpu.limits + MAX_KERNELS)
            abort();
    if (bytes || !limit->kernel)
        *limit = (struct limit){kernel, bytes ? bytes : DEFAULT_SHARED_BYTES};
    bytes = limit->shared_bytes;
    pthread_mutex_unlock(&gpu.lock);
    return bytes;
}

cudaError_t stand_in_set_attribute(const void *kernel, enum cudaFuncAttribute attribute,
                                   int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value <= 0 ||
        value > SHARED_BYTES)
        return cudaErrorInvalidValue;
    shared_limit(kernel, value);
    return gpu.status;
}

cudaError_t stand_in_launch(const cudaLaunchConfig_t *config, const void *kernel, work_fn *run,
                            const void *closure, size_t bytes) {
    stand_in_hang_while("hung launches");
    const struct extent grid = config->gridDim, block = config->blockDim;
    if (grid.x == 0 || grid.x > INT32_MAX || grid.y == 0 || grid.y > MAX_GRID_Y || block.x == 0 ||
        block.x > MAX_THREADS || block.x % WARP || block.y != 1)
        return cudaErrorInvalidConfiguration;
    if (config->dynamicSmemBytes > shared_limit(kernel, 0) || bytes > MAX_ARGUMENT_BYTES)
        return cudaErrorInvalidValue;
    return enqueue(*config, run, closure, bytes);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    if (gpu.status != cudaSuccess)
        return gpu.status;
    if (flags != cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    struct queue *queue = malloc(sizeof *queue);
    if (!queue)
        return cudaErrorMemoryAllocation;
    pthread_mutex_lock(&gpu.lock);
    *queue = (struct queue){.next = gpu.queues, .end = &queue->first};
    *stream = gpu.queues = queue;
    pthread_mutex_unlock(&gpu.lock);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    pthread_mutex_lock(&gpu.lock);
    run_queue(stream);
    struct queue **link = &gpu.queues;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    pthread_mutex_unlock(&gpu.lock);
    free(stream);
    return gpu.status;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    stand_in_hang_while("hung waits");
    if (stand_in_has_trouble("fault"))
        stand_in_fault();
    pthread_mutex_lock(&gpu.lock);
    run_queue(stream);
    pthread_mutex_unlock(&gpu.lock);
    return gpu.status;
}

// Work is never ready the first time that it is asked for.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
    const bool again = stream->queried;
    stream->queried = true;
    return again ? cudaStreamSynchronize(stream) : cudaErrorNotReady;
}

// An event without cudaEventBlockingSync is refused: a wait for it would spin.
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    if ((flags & ~cudaEventDisableTiming) != cudaEventBlockingSync)
        return cudaErrorInvalidValue;
    *event = calloc(1, sizeof **event);
    return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free(event);
    return gpu.status;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    if (stream->capture)
        abort(); // the wait that follows would spoil the graph
    event->queue = stream;
    return gpu.status;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return event->queue ? cudaStreamSynchronize(event->queue) : gpu.status;
}

// A graph is a queue that never runs.
static cudaError_t new_graph(struct queue **graph) {
    *graph = calloc(1, sizeof **graph);
    if (!*graph)
        return cudaErrorMemoryAllocation;
    (*graph)->end = &(*graph)->first;
    return cudaSuccess;
}

static cudaError_t copy_work(struct queue *to, const struct queue *from) {
    cudaError_t status = cudaSuccess;
    for (const struct work *work = from->first; work && status == cudaSuccess; work = work->next) {
        cudaLaunchConfig_t launch = work->launch;
        launch.stream = to;
        status = enqueue(launch, work->run, work->closure, work->bytes);
    }
    return status;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    if (stream->capture || mode != cudaStreamCaptureModeThreadLocal)
        return cudaErrorInvalidValue;
    return new_graph(&stream->capture);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    *graph = stream->capture;
    stream->capture = NULL;
    return *graph ? gpu.status : cudaErrorInvalidValue;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags) {
    const cudaError_t status = flags ? cudaErrorInvalidValue : new_graph(executable);
    return status == cudaSuccess ? copy_work(*executable, graph) : status;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    gpu.graph_launches++;
    return copy_work(stream, executable);
}

int stand_in_graph_launches(void) {
    return gpu.graph_launches;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    for (struct work *work = graph->first, *next; work; work = next) {
        next = work->next;
        free(work);
    }
    free(graph);
    return gpu.status;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return cudaGraphDestroy(executable);
}
