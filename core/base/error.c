#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// The bytes of the UTF-8 character that begins here, or 0 if there is none.
static int character_size(const unsigned char *at) {
    if (*at < 0xc2 || *at > 0xf4)
        return *at < 0x80;
    const int size = 2 + (*at >= 0xe0) + (*at >= 0xf0);
    const int low = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    const int high = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    for (int i = 1; i < size; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return at[1] >= low && at[1] <= high ? size : 0;
}

// Messages quote whatever bytes users send, and may be cut in the middle of a character.
static void make_plain(char *message) {
    for (unsigned char *at = (unsigned char *)message; *at; at += character_size(at))
        if (*at < ' ' || (*at == 0xc2 && at[1] < 0xa0) || character_size(at) == 0)
            *at = *at < ' ' ? ' ' : '?';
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
