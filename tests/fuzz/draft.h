// A safetensors file under edit. Changes of single bytes rarely leave offsets, shapes and sums in
// agreement, so a fuzzer's input is a list of edits to a sound file, one to a line:
//
//   drop NAME                    removes a tensor or a note
//   note KEY TEXT                sets metadata
//   tensor NAME TYPE EXTENT...   adds or replaces a tensor, of zeros
//   fill NAME VALUE [INDEX]      sets all of a tensor's values, or one
//   poke OFFSET BYTE             changes a byte of the finished file
//   cut SIZE                     truncates it
//
// A number in place of NAME stands for the tensor in that place. Any other line is passed over.
#pragma once

#include "core/formats/safetensors.h"

enum { MAX_EDITS = 24 };

struct draft {
    struct arena *arena;
    struct safetensors file;
    size_t poke_offset, cut_size;
    char poke_byte;
};

// Splits the input into at most MAX_EDITS lines, and puts a NULL after them.
char **draft_lines(const void *input, size_t size, struct arena *arena);

// The bytes are left as they are, and must outlive the draft.
struct draft draft_of(const char *bytes, size_t size, struct arena *arena);

void draft_edit(struct draft *draft, const char *line);

// NULL if an edit has put in text that is not UTF-8.
char *draft_bytes(const struct draft *draft, size_t *size);
