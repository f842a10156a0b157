// Users' bytes as text, and their text in messages.
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

// Gives [*size] bytes of UTF-8 with no NUL among them, from `encoding`, or from UTF-8 if that is
// NULL. A message writes `dashes` before the name of the option `encoding`.
const char *text_decode(const char *bytes, size_t *size, const char *encoding, const char *dashes,
                        struct arena *arena, struct error *error);

// The size of the byte-order mark with which UTF-8 text begins, or 0.
size_t text_mark_size(const char *text, size_t size);

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// Short enough for a message, and cut between characters.
enum { MAX_EXCERPT = 64 };
struct excerpt {
    char text[MAX_EXCERPT + sizeof "\"...\""];
};

struct excerpt text_excerpt(const char *text, size_t size, const char *quote);

// Of a string, in double quotes.
struct excerpt text_quoted(const char *text);
