// Allocations that are freed together, so that a function has one clean-up path. An arena starts
// as {0} and belongs to one thread at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    bool failed; // stays set, so that one check can follow several allocations
    size_t size; // of all that it has given out

    // Optional. An allocation fails unless this allows the size that the arena would then have.
    bool (*may_grow)(void *context, size_t size);
    void *context;
};

// Zeroed memory, aligned as malloc's is, or NULL.
__attribute__((malloc)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

// Text as printf() would make it, or NULL.
__attribute__((format(printf, 2, 3))) char *arena_print(struct arena *arena, const char *format,
                                                        ...);

// Frees everything, and leaves the arena ready for use again.
void arena_free(struct arena *arena);
