// What every reader of a user's file is given.
#pragma once

#include "core/base/arena.h"
#include "core/base/budget.h"
#include "core/base/error.h"

// The most memory that a text may take once it is read.
enum { MAX_PARSED_MIB = 512 };

struct reading {
    int max_stops;
    const struct budget *budget; // optional
    struct arena *arena;         // gets all that is read; the text itself is not kept
};

// A reader calls this about once a millisecond. It fails with ERROR_TIME once the budget is spent.
bool reading_goes_on(const struct budget *budget, struct error *error);

// These fail with ERROR_LIMIT. `what` names the input.
bool reading_has_room(double bytes, const char *what, struct error *error);
bool reading_takes_stops(const struct reading *reading, double stops, const char *what,
                         struct error *error);
