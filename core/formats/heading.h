// What the words at the head of a column say that it holds.
#pragma once

#include <stdbool.h>

// Each pair has x first.
enum role { ROLE_X, ROLE_Y, ROLE_LON, ROLE_LAT, ROLES };

// By enum role. They are also the options that name the columns.
extern const char *const ROLE_NAMES[ROLES];

// The role's name may be the whole heading, as in `Lat`, or one of its words, as in `stop_lat`.
enum match { MATCH_NONE, MATCH_WORD, MATCH_WHOLE };

enum match heading_match(const char *heading, enum role role);

// Whether a heading of x has a unit of length, as in `X [mm]`, or is one that CAD programs write.
bool heading_rules_out_degrees(const char *heading);
