// The files that a user names.
#pragma once

#include "core/base/buffer.h"
#include "core/base/file.h"
#include "proto/span.h"

// False for NULL.
bool file_exists(const char *path);

// Reads a file, or for NULL standard input. One that cannot be read is bad input.
bool input_load(const char *path, struct arena *arena, struct span *text, struct error *error);

// Whether a file could be written, so that long work is not lost for want of a folder.
bool output_probe(const char *path, struct error *error);

// Fails if the path, which may be NULL, has another extension than .svg.
bool output_suits_svg(const char *path, struct error *error);

// Writes a buffer to a file, or for NULL to standard output, and frees it.
bool buffer_save(struct buffer *buffer, const char *path, struct error *error);

// The length of a path without its extension.
int stem_length(const char *path);

// For NAME.tsp, NAME.opt.tour. NULL without memory.
const char *reference_tour_path(const char *path, struct arena *arena);
