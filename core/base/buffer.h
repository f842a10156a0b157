// Bytes that grow at the end. A buffer starts as {0} and belongs to one thread at a time.
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct buffer {
    char *data; // from malloc(); no NUL follows it
    size_t size, capacity;
    bool failed; // memory ran out; it stays set, so that one check can follow many additions
};

// Makes room for `size` more bytes, or fails.
bool buffer_grow(struct buffer *buffer, size_t size);

static inline void buffer_add(struct buffer *buffer, const char *data, size_t size) {
    if (size > 0 && (size <= buffer->capacity - buffer->size || buffer_grow(buffer, size))) {
        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
}

static inline void buffer_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

__attribute__((format(printf, 2, 3))) void buffer_format(struct buffer *buffer, const char *format,
                                                         ...);

// As "%u", at a fifth of the cost.
void buffer_unsigned(struct buffer *buffer, unsigned number);

// Copies the bytes to the arena with a NUL after them, and frees the buffer. NULL if either failed.
void *buffer_move(struct buffer *buffer, struct arena *arena);

// Leaves the buffer ready for use again.
void buffer_free(struct buffer *buffer);
