#include "core/formats/text.h"

#include "core/base/utf8.h"
#include "core/formats/reading.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MAX_GROWTH = 3 }; // a byte of a code page is at most three of UTF-8

static bool refuse_bytes(const char *text, const char *fault, bool is_nul, const char *encoding,
                         const char *dashes, struct error *error) {
    int line = 1;
    for (const char *at = text; at < fault; at++)
        line += *at == '\n';
    return error_set(error, ERROR_INVALID,
                     "line %d %sis not %s text: save the file as text in UTF-8, or name its "
                     "encoding, such as %sencoding=windows-1252 or %sencoding=utf-16",
                     line, is_nul ? "has a NUL byte, so it " : "", encoding, dashes, dashes);
}

// The first NUL, or code past U+10FFFF, which glibc's iconv() lets through. Otherwise the end.
static const char *find_fault(const char *at, const char *end) {
    while (at < end && *at && utf8_character_size(at) > 0)
        at += utf8_character_size(at);
    return at;
}

const char *text_decode(const char *bytes, size_t *size, const char *encoding, const char *dashes,
                        struct arena *arena, struct error *error) {
    size_t left = *size, room = encoding ? MAX_GROWTH * left : left;
    encoding = encoding ? encoding : "UTF-8";
    if (!reading_has_room((double)room, "the text", error))
        return NULL;
    char *text = ARENA_NEW(arena, char, room), *from = (char *)bytes, *to = text;
    errno = text ? EINVAL : ENOMEM;
    // After a slash, iconv_open() takes orders to drop what it cannot convert.
    const bool named = text && *encoding && !strchr(encoding, '/');
    iconv_t converter = named ? iconv_open("UTF-8", encoding) : NULL;
    if (!named || (intptr_t)converter == -1) {
        if (errno == ENOMEM)
            error_no_memory(error);
        else
            error_set(error, ERROR_INVALID,
                      "encoding is %s, but must be one such as utf-8, windows-1252 or utf-16",
                      text_quoted(encoding).text);
        return NULL;
    }
    if (left > 0 && iconv(converter, &from, &left, &to, &room) != SIZE_MAX)
        iconv(converter, NULL, NULL, &to, &room); // a last letter may be waiting for an accent
    iconv_close(converter);
    *size = to - text;
    const char *fault = find_fault(text, to);
    if (left == 0 && fault == to)
        return text;
    refuse_bytes(text, fault, fault < to && !*fault, encoding, dashes, error);
    return NULL;
}

size_t text_mark_size(const char *text, size_t size) {
    const size_t mark = strlen(BYTE_ORDER_MARK);
    return size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
}

struct excerpt text_excerpt(const char *text, size_t size, const char *quote) {
    struct excerpt excerpt;
    size_t shown = size;
    if (shown > MAX_EXCERPT) {
        shown = MAX_EXCERPT;
        while (shown > 0 && (text[shown] & 0xc0) == 0x80)
            shown--;
    }
    snprintf(excerpt.text, sizeof excerpt.text, "%s%.*s%s%s", quote, (int)shown, text,
             shown < size ? "..." : "", quote);
    return excerpt;
}

struct excerpt text_quoted(const char *text) {
    return text_excerpt(text, strlen(text), "\"");
}
