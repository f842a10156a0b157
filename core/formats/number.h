#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_NUMBER_SIZE = 127 };

// Reads text that is one decimal number and nothing else, such as -1.5e3, as strtod() would. The
// text needs no NUL.
bool number_read(const char *text, size_t size, double *number);
