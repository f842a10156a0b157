#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

#include <limits.h>
#include <stdio.h>

// A file that is replaced at once, or left as it was: the bytes reach the disk under another name
// first. It keeps its permissions, and a link to it stays a link. What is no regular file, such as
// a pipe, is written directly.
struct output {
    FILE *stream;
    const char *name;
    char target[PATH_MAX], partial[PATH_MAX + 32]; // empty if it is written directly
};

// A NULL path is standard output. After success, call one of the other two.
bool output_open(struct output *output, const char *path, struct error *error);
bool output_commit(struct output *output, struct error *error); // fails if any write did
void output_discard(struct output *output);

// All of that in one step.
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

// Reads a whole file or pipe, or for a NULL path standard input, of at most `limit` bytes. A NUL
// follows the `*size` bytes.
char *file_read(const char *path, size_t limit, struct arena *arena, size_t *size,
                struct error *error);

// Whether two paths lead to one regular file. Either may be NULL.
bool file_is_same(const char *one, const char *other);
