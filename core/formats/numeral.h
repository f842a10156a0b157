// Numbers as people and spreadsheets write them: 1234.5, 1.234,5, 1 234,5, −13.4 and 52.5°N.
#pragma once

#include <stdbool.h>

// The unit of length that ends a cell such as 12.5mm, or "". Equal units are the same pointer.
const char *numeral_unit(const char *cell);

// `decimal` is '.' or ','. The other mark, a space or an apostrophe may group the thousands. A unit
// is passed over.
bool numeral_read(const char *cell, char decimal, double *number);

// Decimal degrees with either mark, since they have no thousands. `sides` is "NS" or "EW".
bool numeral_read_degrees(const char *cell, const char *sides, double *degrees);

// Whether any of these can read it.
bool numeral_is_number(const char *cell);
