// A problem as the user gave it: the core's request, and what only the reply needs.
#pragma once

#include "core/solve.h"
#include "proto/input.h"

enum { DEFAULT_TIME_LIMIT_MS = 30000 };

// Messages name each by its flag.
struct limits {
    int stops;
    int problems; // in a batch
    int time_limit_ms;
};

// It points into the text that it was read from, and into an arena.
struct problem {
    struct request request;
    const struct span *ids; // [n], as JSON, and {0} for a stop without; or NULL
    const char *metric;     // its name
    enum format reply_format;
    bool has_files;     // the reply, which is JSON, has the member `files`
    bool also[FORMATS]; // what is in that

    const struct point *places; // [n], to draw; or NULL
    bool on_globe;              // the places are longitudes and latitudes

    // What a file had beside its stops. Each is NULL for the other formats.
    const struct sheet *sheet;
    const struct features *features;
    const char *tsplib_name;
};

// By enum method, and then NULL.
extern const char *const METHOD_NAMES[];

// In seconds. It is found without parsing, so that it can bound the parsing too. Where the field is
// absent or wrong this gives the default, and problem_read() the error.
double problem_time_limit(const struct input *input, const struct limits *limits);

// `problem` starts as {0}, and keeps what ids were read even after a failure.
bool problem_read(struct problem *problem, const struct input *input, const struct limits *limits,
                  const struct budget *budget, struct arena *arena, struct error *error);

// Adds the id of the error's stop, if it has one, to a message from problem_read() or the core.
void problem_name_stop(const struct problem *problem, struct error *error);

// Finds the problems in `{"problems": [...]}` without parsing them, so that no fault in one can
// affect another. Returns [*count] of them.
struct span *problems_split(struct span text, const struct limits *limits,
                            const struct budget *budget, int *count, struct arena *arena,
                            struct error *error);
