// Device and pinned memory, and copies between the two.
#include "tests/cuda/stand_in.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256, LARGE_ALLOCATION = 8 << 20, LARGEST_ALLOCATION = 1 << 30 };

struct allocation {
    struct allocation *next;
    enum memory_kind kind;
    void *memory;
    size_t bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation *allocations;

static cudaError_t allocate(enum memory_kind kind, void **memory, size_t bytes) {
    if (stand_in_status() != cudaSuccess)
        return stand_in_status();
    if (stand_in_has_trouble("full") ||
        (bytes > LARGE_ALLOCATION && stand_in_has_trouble("crowded")))
        return cudaErrorMemoryAllocation;
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation || bytes > LARGEST_ALLOCATION || posix_memalign(memory, ALIGNMENT, bytes)) {
        free(allocation);
        return cudaErrorMemoryAllocation;
    }
    if (kind == MEMORY_DEVICE)
        memset(*memory, POISON_BYTE, bytes);
    pthread_mutex_lock(&lock);
    *allocation = (struct allocation){allocations, kind, *memory, bytes};
    allocations = allocation;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

// Like the real calls it waits for the device. Unlike them it aborts on a wrong address, since the
// module has no use for their status.
static cudaError_t release(enum memory_kind kind, void *memory) {
    if (!memory)
        return cudaSuccess;
    stand_in_finish_all();
    pthread_mutex_lock(&lock);
    struct allocation **link = &allocations;
    while (*link && ((*link)->memory != memory || (*link)->kind != kind))
        link = &(*link)->next;
    struct allocation *found = *link;
    if (!found)
        abort();
    *link = found->next;
    pthread_mutex_unlock(&lock);
    free(found);
    free(memory);
    return cudaSuccess;
}

bool stand_in_holds(enum memory_kind kind, const void *memory, size_t bytes) {
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const struct allocation *a = allocations; a && !found; a = a->next) {
        const size_t offset = (uintptr_t)memory - (uintptr_t)a->memory;
        found = a->kind == kind && offset <= a->bytes && bytes <= a->bytes - offset;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    return allocate(MEMORY_DEVICE, memory, bytes);
}

cudaError_t cudaFree(void *memory) {
    return release(MEMORY_DEVICE, memory);
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    *unused = *total = (size_t)8 * LARGEST_ALLOCATION;
    pthread_mutex_lock(&lock);
    for (const struct allocation *a = allocations; a; a = a->next)
        *unused -= a->kind == MEMORY_DEVICE ? a->bytes : 0;
    pthread_mutex_unlock(&lock);
    return stand_in_status();
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags) {
    return flags & ~cudaHostAllocMapped ? cudaErrorInvalidValue
                                        : allocate(MEMORY_PINNED, memory, bytes);
}

cudaError_t cudaFreeHost(void *memory) {
    return release(MEMORY_PINNED, memory);
}

struct copy {
    void *to;
    const void *from;
    size_t bytes;
};

static void run_copy(const void *closure) {
    const struct copy *copy = closure;
    memcpy(copy->to, copy->from, copy->bytes);
    if (stand_in_holds(MEMORY_PINNED, copy->to, copy->bytes) && stand_in_has_trouble("garbled"))
        memset(copy->to, 1, copy->bytes);
}

// The real call also takes pageable memory, but may then block.
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    const bool up = kind == cudaMemcpyHostToDevice;
    if (!stand_in_holds(MEMORY_DEVICE, up ? to : from, bytes) ||
        !stand_in_holds(MEMORY_PINNED, up ? from : to, bytes))
        return cudaErrorInvalidValue;
    return stand_in_enqueue(stream, run_copy, &(struct copy){to, from, bytes}, sizeof(struct copy));
}

struct fill {
    void *memory;
    int value;
    size_t bytes;
};

static void run_fill(const void *closure) {
    const struct fill *fill = closure;
    memset(fill->memory, fill->value, fill->bytes);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    if (!stand_in_holds(MEMORY_DEVICE, memory, bytes))
        return cudaErrorInvalidValue;
    return stand_in_enqueue(stream, run_fill, &(struct fill){memory, value, bytes},
                            sizeof(struct fill));
}
