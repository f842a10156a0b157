// A stand-in for a GPU, on which the tests run the module's own sources. It checks logic, not
// speed.
//
// Where a GPU may do one of several things, it takes the awkward one: work runs only when someone
// waits for it, fresh memory holds NaN, and lanes, warps and blocks run in shuffled order, each as
// far ahead of the others as the barriers allow.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WARP = 32, MAX_THREADS = 1024, POISON_BYTE = 0xFF, STAND_IN_MAJOR = 8 };

struct extent {
    unsigned x, y;
};

typedef struct {
    struct extent gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
} cudaLaunchConfig_t;

typedef void work_fn(const void *closure);

// runtime.c. Any thread may call these, and one piece of work runs at a time.
cudaError_t stand_in_enqueue(cudaStream_t stream, work_fn *run, const void *closure, size_t bytes);
cudaError_t stand_in_launch(const cudaLaunchConfig_t *config, const void *kernel, work_fn *run,
                            const void *closure, size_t bytes);
cudaError_t stand_in_set_attribute(const void *kernel, enum cudaFuncAttribute attribute, int value);
void stand_in_finish_all(void);
cudaError_t stand_in_status(void);
int stand_in_graph_launches(void);

// From now on every call fails, as after a kernel's illegal access.
void stand_in_fault(void);

// trouble.c. Whether the file that STAND_IN_TROUBLE names says this: "fault", "hung waits",
// "hung launches", "garbled" downloads, "full", or "crowded", which leaves no room for a large
// allocation.
bool stand_in_has_trouble(const char *name);
void stand_in_hang_while(const char *name);

// memory.c. Whether the bytes lie within one allocation of that kind.
enum memory_kind { MEMORY_DEVICE, MEMORY_PINNED };
bool stand_in_holds(enum memory_kind kind, const void *memory, size_t bytes);

// fibres.c. It runs `thread` once for each thread of the grid, and aborts on a misused barrier.
void run_grid(const cudaLaunchConfig_t *config, work_fn *thread, const void *closure);

// Of the thread that is running.
extern struct extent threadIdx, blockIdx, blockDim;
extern void *block_memory;

uint32_t fibre_exchange(uint32_t value, int lane);
void fibre_warp_barrier(void);
bool fibre_block_barrier(bool vote);

// A copy of 16 bytes to shared memory. It spoils them at once, and ends only when it is awaited.
void fibre_begin_copy(void *to, const void *from);
void fibre_await_copies(void);

// One lane's registers in mma.m16n8k16.
struct fragments {
    uint32_t a[4], b[2];
    float c[4];
};

void fibre_mma(struct fragments *own);

// tensor.c
uint16_t half_of(float value);
void multiply_fragments(struct fragments *const lanes[WARP]);

#ifdef __cplusplus
}
#endif
