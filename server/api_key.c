#include "server/api_key.h"

#include "core/base/file.h"
#include "proto/span.h"

#include <ctype.h>
#include <string.h>

static bool take_word(struct api_key *key, struct span text) {
    for (const char *at = text.begin; at < text.end; at++)
        if (!isgraph((unsigned char)*at))
            return false;
    memcpy(key->word, text.begin, span_size(text));
    return span_size(text) > 0;
}

bool api_key_read(struct api_key *key, const char *path, struct error *error) {
    *key = (struct api_key){0};
    if (!path)
        return true;
    struct arena arena = {0};
    size_t size = 0;
    const char *text = file_read(path, sizeof key->word - 1, &arena, &size, error);
    bool ok = text && (take_word(key, span_trim((struct span){text, text + size})) ||
                       error_set(error, ERROR_INVALID,
                                 "%s: the API key must be one word of ASCII letters, digits or "
                                 "punctuation",
                                 path));
    arena_free(&arena);
    return ok;
}

bool api_key_accepts(const struct api_key *key, const char *authorization) {
    if (!authorization || strncasecmp(authorization, "Bearer ", strlen("Bearer ")) != 0)
        return false;
    const char *token = authorization + strlen("Bearer ");
    struct span guess = span_trim((struct span){token, token + strlen(token)});
    size_t length = strlen(key->word);
    volatile size_t difference = length ^ span_size(guess);
    for (size_t i = 0; i < span_size(guess); i++)
        difference |= (unsigned char)(guess.begin[i] ^ key->word[i % length]);
    return difference == 0;
}
