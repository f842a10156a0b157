#include "core/base/error.h"

#include "core/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Messages quote whatever bytes users send, and may be cut in the middle of a character. A terminal
// obeys the controls from U+0080 to U+009F too.
static void make_plain(char *message) {
    for (char *at = message; *at; at += utf8_character_size(at)) {
        if ((unsigned char)*at < ' ')
            *at = ' ';
        else if (utf8_character_size(at) == 0 || (*at == '\xc2' && (unsigned char)at[1] < 0xa0))
            *at = '?';
    }
}

bool error_set(struct error *error, enum error_kind kind, const char *format, ...) {
    *error = (struct error){.kind = kind, .stop = -1};
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    make_plain(error->message);
    return false;
}

bool error_no_memory(struct error *error) {
    return error_set(error, ERROR_MEMORY, "out of memory");
}

bool error_pass(struct error *error, const struct error *kept) {
    if (kept->kind != ERROR_NONE)
        *error = *kept;
    return kept->kind == ERROR_NONE;
}

bool error_point(struct error *error, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(error->pointer, sizeof error->pointer, format, args);
    va_end(args);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...) {
    const struct error cause = *error;
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %s", cause.message);
    make_plain(error->message);
    return false;
}
