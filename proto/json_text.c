#include "proto/json_text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_json_real(struct buffer *buffer, double number) {
    if (!isfinite(number)) {
        buffer_text(buffer, "null");
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number)
        snprintf(text, sizeof text, "%.17g", number);
    buffer_text(buffer, text);
    if (!strpbrk(text, ".e"))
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

void buffer_json_string(struct buffer *buffer, const char *text) {
    json_t *string = json_string(text);
    if (!string)
        string = ascii_string(text);
    if (json_dump_callback(string, add_dumped, buffer, JSON_ENCODE_ANY) != 0)
        buffer->failed = true;
    json_decref(string);
}
