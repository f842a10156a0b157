#include "proto/span.h"

#include "core/base/budget.h"
#include "core/base/json_guard.h"
#include "core/formats/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static const char *skip_space(const char *at, const char *end) {
    while (at < end && is_space(*at))
        at++;
    return at;
}

// Lets other work have the core, once in each megabyte that a pass goes through.
static void share_core(const char *from, const char *to) {
    if (((uintptr_t)from ^ (uintptr_t)to) >> 20)
        budget_spent(&(struct budget){.deadline = INFINITY});
}

// These take a value's first byte and return the one after its last, or `end` if it has no last.
static const char *skip_string(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\' && at + 1 < end)
            at++;
    }
    return end;
}

static const char *skip_word(const char *at, const char *end) {
    while (at < end && !is_space(*at) && *at != ',' && *at != ':' && *at != ']' && *at != '}')
        at++;
    return at;
}

static const char *skip_container(const char *at, const char *end) {
    static const bool matters[256] = {['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1, ['"'] = 1};
    for (size_t depth = 0; at < end;) {
        const char *from = at;
        if (*at == '[' || *at == '{')
            depth++;
        else if (*at != '"' && --depth == 0)
            return at + 1;
        at = *at == '"' ? skip_string(at, end) : at + 1;
        while (at < end && !matters[(unsigned char)*at])
            at++;
        share_core(from, at);
    }
    return end;
}

// These take something, and the space after it, from the front of `rest`.
static struct span take_value(struct span *rest) {
    struct span value = *rest;
    if (span_begins(value, '"'))
        value.end = skip_string(value.begin, value.end);
    else if (span_begins(value, '[') || span_begins(value, '{'))
        value.end = skip_container(value.begin, value.end);
    else
        value.end = skip_word(value.begin, value.end);
    rest->begin = skip_space(value.end, rest->end);
    share_core(value.begin, rest->begin);
    return value;
}

static bool take_mark(struct span *rest, char mark) {
    if (!span_begins(*rest, mark))
        return false;
    rest->begin = skip_space(rest->begin + 1, rest->end);
    return true;
}

struct span span_trim(struct span text) {
    text.begin += text_mark_size(text.begin, span_size(text));
    text.begin = skip_space(text.begin, text.end);
    while (text.begin < text.end && is_space(text.end[-1]))
        text.end--;
    return text;
}

struct walk span_walk(struct span container) {
    if (take_mark(&container, '{'))
        return (struct walk){.rest = container, .closer = '}'};
    if (take_mark(&container, '['))
        return (struct walk){.rest = container, .closer = ']'};
    return (struct walk){0};
}

bool walk_next(struct walk *walk) {
    if (take_mark(&walk->rest, walk->closer)) {
        walk->closed = span_size(walk->rest) == 0;
        return false;
    }
    if (walk->count > 0 && !take_mark(&walk->rest, ','))
        return false;
    if (walk->closer == '}') {
        walk->key = take_value(&walk->rest);
        if (!span_begins(walk->key, '"') || !take_mark(&walk->rest, ':'))
            return false;
    }
    walk->value = take_value(&walk->rest);
    if (span_size(walk->value) == 0)
        return false;
    walk->count++;
    return true;
}

int span_count(struct span container) {
    struct walk walk = span_walk(container);
    while (walk_next(&walk))
        continue;
    return walk.count;
}

bool span_says(struct span string, const char *name) {
    size_t size = span_size(string), length = strlen(name);
    if (size < length + 2 || size > strlen("\\u0000") * length + 2)
        return false;
    if (!memchr(string.begin, '\\', size))
        return size == length + 2 && memcmp(string.begin + 1, name, length) == 0;
    json_t *said = span_value(string);
    bool same = json_string_length(said) == length && strcmp(json_string_value(said), name) == 0;
    json_decref(said);
    return same;
}

struct span span_member(struct span object, const char *name) {
    for (struct walk walk = span_walk(object); walk_next(&walk);)
        if (span_says(walk.key, name))
            return walk.value;
    return (struct span){0};
}

json_t *span_value(struct span value) {
    if (span_begins(value, '[') || span_begins(value, '{'))
        return NULL;
    const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    return json_guard_load(value.begin, span_size(value), flags, NULL);
}

size_t span_parsed_size(struct span text) {
    // With malloc's overhead. An array's table doubles, so a slot is 8 to 16 bytes.
    enum { SLOT = 12, NUMBER = 32, STRING = 80, ARRAY = 128, OBJECT = 224, MEMBER = 32 };
    size_t size = 0;
    for (const char *at = text.begin; at < text.end;) {
        const char *next = at + 1;
        if (*at == '"') {
            next = skip_string(at, text.end);
            size += STRING + (next - at);
        } else if (*at == '-' || (*at >= '0' && *at <= '9')) {
            next = skip_word(at, text.end);
            size += NUMBER;
        } else {
            static const unsigned char sizes[256] = {
                [','] = SLOT, ['['] = ARRAY, ['{'] = OBJECT, [':'] = MEMBER};
            size += sizes[(unsigned char)*at];
        }
        share_core(at, next);
        at = next;
    }
    return size;
}
