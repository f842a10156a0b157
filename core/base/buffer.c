#include "core/base/buffer.h"

#include "core/base/macros.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 512 };

bool buffer_grow(struct buffer *buffer, size_t size) {
    if (!buffer->failed && size > buffer->capacity - buffer->size) {
        size_t capacity = MAX(buffer->size + size, MAX(2 * buffer->capacity, FIRST_CAPACITY));
        char *data = realloc(buffer->data, capacity);
        if (data)
            *buffer = (struct buffer){.data = data, .size = buffer->size, .capacity = capacity};
        else
            buffer->failed = true;
    }
    return !buffer->failed;
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    for (size_t size = 0; buffer_grow(buffer, size + 1);) {
        size_t room = buffer->capacity - buffer->size;
        va_list args;
        va_start(args, format);
        size = vsnprintf(buffer->data + buffer->size, room, format, args);
        va_end(args);
        if (size < room) {
            buffer->size += size;
            return;
        }
    }
}

void buffer_unsigned(struct buffer *buffer, unsigned number) {
    char digits[10];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    buffer_add(buffer, digits + first, sizeof digits - first);
}

void *buffer_move(struct buffer *buffer, struct arena *arena) {
    arena->failed |= buffer->failed;
    char *copy = buffer->failed ? NULL : ARENA_NEW(arena, char, buffer->size + 1);
    if (copy && buffer->size > 0)
        memcpy(copy, buffer->data, buffer->size);
    buffer_free(buffer);
    return copy;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
