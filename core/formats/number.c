#include "core/formats/number.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// A double holds this many digits, and their power of ten, exactly. One division then rounds as
// strtod() does, in a fifth of its time.
enum { EXACT_DIGITS = 15 };

static bool read_short(const char *at, const char *end, double *number) {
    const bool negative = *at == '-';
    int64_t digits = 0, scale = 0;
    int count = 0;
    for (at += negative; at < end; at++) {
        if (*at == '.' && scale == 0) {
            scale = 1;
        } else if (*at >= '0' && *at <= '9' && count++ < EXACT_DIGITS) {
            digits = 10 * digits + (*at - '0');
            scale *= 10;
        } else {
            return false;
        }
    }
    double size = scale ? (double)digits / (double)scale : (double)digits;
    *number = negative ? -size : size;
    return count > 0;
}

bool number_read(const char *text, size_t size, double *number) {
    if (size == 0 || size > MAX_NUMBER_SIZE)
        return false;
    if (read_short(text, text + size, number))
        return true;
    char copy[MAX_NUMBER_SIZE + 1], *rest = NULL;
    memcpy(copy, text, size);
    copy[size] = '\0';
    *number = strtod(copy, &rest);
    return rest == copy + size && strspn(copy, "0123456789+-.eE") == size;
}
