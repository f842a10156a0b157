// Most of libFuzzer's changes break a file's syntax, and so stop at the first check. Half of the
// time, this replaces one whole word, number or bracketed value instead.
#include "core/base/macros.h"
#include "core/base/random.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum { MAX_PIECE = 256, TRIES = 16 };

static const char *const VALUES[] = {"0",           "1",
                                     "2",           "-1",
                                     "-0.0",        "0.5",
                                     "-0.5",        "90",
                                     "180",         "-180",
                                     "1e100",       "-1e100",
                                     "1e101",       "4e-324",
                                     "2147483648",  "1e999",
                                     "nan",         "null",
                                     "true",        "[]",
                                     "{}",          "[0,0]",
                                     "\"\"",        "\"a\"",
                                     "\"\\u0000\"", "18446744073709551615"};

struct piece {
    size_t begin, size;
};

static bool parts_words(uint8_t c) {
    return c <= ' ' || strchr(",;:|=[]{}", c);
}

static struct piece choose_piece(const uint8_t *data, size_t size, struct random *random) {
    size_t begin = random_below(random, (int)size);
    if (random_below(random, 2)) // numbers are short beside keywords, and would seldom be hit
        for (int i = 0; i < TRIES && !isdigit(data[begin]); i++)
            begin = random_below(random, (int)size);
    size_t end = begin;
    if (data[begin] == '[' || data[begin] == '{') {
        for (int depth = 0; end < size && (depth > 0 || end == begin); end++)
            depth +=
                (data[end] == '[' || data[end] == '{') - (data[end] == ']' || data[end] == '}');
    } else {
        while (begin > 0 && !parts_words(data[begin - 1]))
            begin--;
        while (end < size && !parts_words(data[end]))
            end++;
    }
    return (struct piece){begin, MIN(end - begin, MAX_PIECE)};
}

// A value from the list, another piece of the input, or whatever libFuzzer makes of nothing, which
// is often a word from the dictionary.
static size_t choose_text(const uint8_t *data, size_t size, struct random *random, uint8_t *text) {
    const char *value = VALUES[random_below(random, COUNT(VALUES))];
    const struct piece other = choose_piece(data, size, random);
    switch (random_below(random, 3)) {
    case 0:
        return (uint8_t *)mempcpy(text, value, strlen(value)) - text;
    case 1:
        return (uint8_t *)mempcpy(text, data + other.begin, other.size) - text;
    default:
        return LLVMFuzzerMutate(text, 0, MAX_PIECE);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    struct random random = random_stream(seed, 0);
    if (size == 0 || random_below(&random, 2))
        return LLVMFuzzerMutate(data, size, max_size);
    uint8_t text[MAX_PIECE] = {0};
    const size_t added = choose_text(data, size, &random, text);
    const struct piece old = choose_piece(data, size, &random);
    if (size - old.size + added > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + old.begin + added, data + old.begin + old.size, size - old.begin - old.size);
    memcpy(data + old.begin, text, added);
    return size - old.size + added;
}
