// Finds values in JSON text without parsing them, many times faster than jansson parses.
//
// It serves where a parsed tree cannot: to refuse what is too large before it is built, to keep the
// problems of a batch apart, and to return an id as it was written. Any bytes are safe to give it,
// but only jansson decides whether a value is valid.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

// Text that someone else owns. An absent value is {0}.
struct span {
    const char *begin, *end;
};

static inline size_t span_size(struct span span) {
    return span.end - span.begin;
}

static inline struct span span_of(const char *text) {
    return (struct span){text, text + strlen(text)};
}

static inline bool span_begins(struct span span, char first) {
    return span.begin != span.end && *span.begin == first;
}

// Without a byte-order mark, or white space at either end.
struct span span_trim(struct span text);

// A pass over the members of an object or the elements of an array.
struct walk {
    struct span key, value; // the current ones; an array has no keys
    int count;              // of the values so far
    bool closed;            // it has come to the closing bracket, and nothing follows that
    struct span rest;
    char closer;
};

struct walk span_walk(struct span container);
bool walk_next(struct walk *walk);

// The values in an object or array.
int span_count(struct span container);

// Whether the span is a JSON string that says `name`.
bool span_says(struct span string, const char *name);

struct span span_member(struct span object, const char *name);

// Parses a string, a literal, or a number as a real; NULL for anything else. The caller releases
// it.
json_t *span_value(struct span value);

// About how many bytes jansson would allocate for the text.
size_t span_parsed_size(struct span text);
