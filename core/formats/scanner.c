#include "core/formats/scanner.h"

#include "core/formats/number.h"
#include "core/formats/text.h"
#include "core/problem/instance.h"

#include <math.h>
#include <string.h>

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// Control characters count too: DOS editors end a file with one.
static bool is_space(char c) {
    return (unsigned char)c <= ' ';
}

bool scanner_open(struct scanner *scanner, const char *text, size_t size, struct error *error) {
    *scanner = (struct scanner){text + text_mark_size(text, size), text + size, 1};
    if (scanner->at == scanner->end)
        return error_set(error, ERROR_INVALID, "the file is empty");
    if (memchr(text, 0, size))
        return error_set(error, ERROR_INVALID,
                         "the file has NUL bytes, so it is binary or UTF-16: save it as UTF-8");
    return true;
}

bool scanner_in_line(struct scanner *scanner) {
    while (scanner->at < scanner->end && is_space(*scanner->at) && !is_line_end(*scanner->at))
        scanner->at++;
    return scanner->at < scanner->end && !is_line_end(*scanner->at);
}

void scanner_skip_line(struct scanner *scanner) {
    while (scanner->at < scanner->end && !is_line_end(*scanner->at))
        scanner->at++;
    if (scanner->at == scanner->end)
        return;
    if (*scanner->at++ == '\r' && scanner->at < scanner->end && *scanner->at == '\n')
        scanner->at++;
    scanner->line += scanner->at < scanner->end;
}

bool scanner_in_text(struct scanner *scanner) {
    while (!scanner_in_line(scanner) && scanner->at < scanner->end)
        scanner_skip_line(scanner);
    return scanner->at < scanner->end;
}

static struct word take_word(struct scanner *scanner, char stop) {
    struct word word;
    size_t kept = 0;
    while (scanner->at < scanner->end && !is_space(*scanner->at) && *scanner->at != stop) {
        char c = *scanner->at++;
        if (kept < sizeof word.text - 1)
            word.text[kept++] = (unsigned char)c < 127 ? c : '?';
    }
    word.text[kept] = 0;
    return word;
}

static void skip_colons(struct scanner *scanner) {
    while (scanner_in_line(scanner) && *scanner->at == ':')
        scanner->at++;
}

struct word scanner_word(struct scanner *scanner) {
    skip_colons(scanner);
    struct word word = take_word(scanner, ':');
    skip_colons(scanner);
    return word;
}

struct word scanner_whole_word(struct scanner *scanner) {
    scanner_in_line(scanner);
    return take_word(scanner, ' ');
}

bool scanner_sees_number(struct scanner *scanner) {
    return scanner_in_text(scanner) && strchr("0123456789+-.", *scanner->at);
}

bool scanner_number(struct scanner *scanner, const char *what, double *number,
                    struct error *error) {
    if (!scanner_in_text(scanner))
        return SCANNER_FAIL(scanner, error, "the file ends where %s should be", what);
    const char *end = scanner->at;
    while (end < scanner->end && !is_space(*end))
        end++;
    const bool is_number = number_read(scanner->at, end - scanner->at, number);
    if (is_number && fabs(*number) <= MAX_MAGNITUDE) {
        scanner->at = end;
        return true;
    }
    const struct word word = take_word(scanner, ' ');
    if (is_number)
        return SCANNER_FAIL(scanner, error, "%s is past the limit of %g for %s", word.text,
                            MAX_MAGNITUDE, what);
    return SCANNER_FAIL(scanner, error, "expected %s, found \"%s\"%s", what, word.text,
                        strchr(word.text, ',') ? ": use spaces between numbers, and decimal points"
                                               : "");
}

bool scanner_stop(struct scanner *scanner, int n, int *stop, struct error *error) {
    double number = 0;
    if (!scanner_number(scanner, "a node number", &number, error))
        return false;
    if (number < 1 || number > n || number != floor(number))
        return SCANNER_FAIL(scanner, error, "there is no node %.15g: the nodes are 1 to %d", number,
                            n);
    *stop = (int)number - 1;
    return true;
}

bool scanner_list_ends(struct scanner *scanner) {
    if (!scanner_sees_number(scanner))
        return true;
    struct scanner after = *scanner;
    const bool ends = *scanner->at == '-' && strcmp(scanner_word(&after).text, "-1") == 0;
    *scanner = ends ? after : *scanner;
    return ends;
}

static bool fill_tour(struct scanner *scanner, int n, int *tour, bool *seen, struct error *error) {
    for (int i = 0; i < n; i++) {
        if (!scanner_sees_number(scanner) || *scanner->at == '-')
            return SCANNER_FAIL(scanner, error, "the tour ends after %d of %d nodes", i, n);
        if (!scanner_stop(scanner, n, &tour[i], error))
            return false;
        if (seen[tour[i]])
            return SCANNER_FAIL(scanner, error, "the tour visits node %d twice", tour[i] + 1);
        seen[tour[i]] = true;
    }
    return true;
}

int *scanner_tour(struct scanner *scanner, int n, struct arena *arena, struct error *error) {
    int *tour = ARENA_NEW(arena, int, n);
    bool *seen = ARENA_NEW(arena, bool, n);
    bool ok = tour && seen ? fill_tour(scanner, n, tour, seen, error) : error_no_memory(error);
    return ok ? tour : NULL;
}
