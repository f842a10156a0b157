#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_NUMBER_SIZE = 127 };

// Reads text that is one decimal number and nothing else, such as -1.5e3, as strtod() would. The
// text needs no NUL.
bool number_read(const char *text, size_t size, double *number);

struct number_text {
    char text[32];
};

// A finite number, as "%.*g" with at most 15 digits, though a near tie may round the other way.
struct number_text number_rounded(double number, int digits);

// A finite number, so that it reads back exactly.
struct number_text number_exact(double number);
