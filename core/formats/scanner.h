// Splits text in memory into lines and words, for the readers of formats that spaces separate.
// The text needs no NUL at its end. Lines may end in LF, CRLF or CR.
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

struct scanner {
    const char *at, *end;
    int line; // from 1
};

// Cut to fit, and with `?` for any byte that is not printable ASCII, so that a message can quote
// it.
struct word {
    char text[64];
};

// Passes over a byte-order mark. Fails if the text is empty or has a NUL, as UTF-16 and binary
// files do.
bool scanner_open(struct scanner *scanner, const char *text, size_t size, struct error *error);

// Moves to the next word, and returns false if there is none: on this line, or in the whole text.
bool scanner_in_line(struct scanner *scanner);
bool scanner_in_text(struct scanner *scanner);

void scanner_skip_line(struct scanner *scanner);

// The next word on this line, or an empty one. Colons, as in `NAME: x`, count as spaces here.
struct word scanner_word(struct scanner *scanner);

// The same, but only spaces end it, as they alone end a number.
struct word scanner_whole_word(struct scanner *scanner);

// Whether the next word, on this line or a later one, begins as a number does.
bool scanner_sees_number(struct scanner *scanner);

// These read the next word, on this line or a later one. `what` names it for the message.
bool scanner_number(struct scanner *scanner, const char *what, double *number, struct error *error);
bool scanner_stop(struct scanner *scanner, int n, int *stop, struct error *error); // 1 … n, less 1

// Takes the -1 that ends a list of nodes, which files also leave out.
bool scanner_list_ends(struct scanner *scanner);

// Reads each of the nodes 1 … n once, as stops from 0.
int *scanner_tour(struct scanner *scanner, int n, struct arena *arena, struct error *error);

// Sets ERROR_INVALID with the line's number before the message, and returns false.
#define SCANNER_FAIL(scanner, error, ...)                                                          \
    (error_set(error, ERROR_INVALID, __VA_ARGS__),                                                 \
     error_prefix(error, "line %d", (scanner)->line), false)
