#include "proto/json_text.h"

#include "core/formats/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void buffer_json_real(struct buffer *buffer, double number) {
    if (!isfinite(number)) {
        buffer_text(buffer, "null");
        return;
    }
    const struct number_text exact = number_exact(number);
    buffer_text(buffer, exact.text);
    if (!strpbrk(exact.text, ".e"))
        buffer_text(buffer, ".0");
}

static int add_dumped(const char *data, size_t size, void *buffer) {
    buffer_add(buffer, data, size);
    return 0;
}

static json_t *ascii_string(const char *text) {
    char *copy = strdup(text);
    for (char *at = copy; at && *at; at++)
        if (*at & 0x80)
            *at = '?';
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

void buffer_json(struct buffer *buffer, const json_t *value) {
    if (json_is_real(value))
        buffer_json_real(buffer, json_real_value(value));
    else if (json_dump_callback(value, add_dumped, buffer, JSON_ENCODE_ANY | JSON_COMPACT) != 0)
        buffer->failed = true;
}

static bool needs_no_escape(const char *text) {
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return *text == '\0';
}

void buffer_json_string(struct buffer *buffer, const char *text) {
    if (needs_no_escape(text)) { // as most cells do, for which jansson takes ten times as long
        buffer_text(buffer, "\"");
        buffer_text(buffer, text);
        buffer_text(buffer, "\"");
        return;
    }
    json_t *string = json_string(text);
    if (!string)
        string = ascii_string(text);
    buffer_json(buffer, string);
    json_decref(string);
}

void buffer_json_members(struct buffer *buffer, struct span object, const char *const *skipped) {
    for (struct walk walk = span_walk(object); walk_next(&walk);) {
        bool kept = true;
        for (int i = 0; kept && skipped[i]; i++)
            kept = !span_says(walk.key, skipped[i]);
        if (kept) {
            buffer_add(buffer, walk.key.begin, walk.value.end - walk.key.begin);
            buffer_text(buffer, ",");
        }
    }
}
