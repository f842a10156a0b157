// Command-line options, described by tables. Finding an option's text is apart from reading it, so
// that a program can look for a text elsewhere too.
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdio.h>

enum flag_type {
    FLAG_SWITCH,  // a bool, with no argument
    FLAG_TEXT,    // a const char *
    FLAG_CHOICE,  // a const char *, which is one of those in `argument`
    FLAG_INTEGER, // an int
    FLAG_SIZE,    // an int of bytes, which may be given in KiB, MiB or GiB
    FLAG_REAL,    // a double
};

struct flag {
    const char *name;
    const char *argument; // as the help shows it; choices have | between them
    const char *fallback; // the default's text, or NULL
    enum flag_type type;
    size_t offset; // of its field
    double low, high;
    const char *help;
};

struct flag_table {
    const struct flag *flags;
    int count;
    const char **texts; // [count]: what the command line gave, or NULL
};

// Sorts `--name value` and `--name=value` into the tables. `arguments` ends with NULL. `-h` and
// `-o` stand for `--help` and `--output`.
bool flags_find(char **arguments, const struct flag_table *tables, int count, struct error *error);

// The same for a program that also takes operands, such as files: all words that are no option,
// and all after `--`. They move to the front of `arguments`, and NULL follows them.
bool flags_find_operands(char **arguments, const struct flag_table *tables, int count,
                         struct error *error);

// Reads a text, or the fallback if that is NULL, into the flag's field of `values`. A message names
// `source` as where the text came from, or the flag if that is NULL.
bool flag_read(const struct flag *flag, const char *text, const char *source, void *values,
               struct error *error);

// Reads all of a table's texts.
bool flags_read(const struct flag_table *table, void *values, struct error *error);

// In the layout that tools/man.cmake turns into manual pages.
void flags_print(const struct flag *flags, int count, FILE *out);
