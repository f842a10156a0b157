// What `tour eval` runs on: drawn tasks, set files and TSPLIB files, with their references.
#pragma once

#include "tools/tour/task.h"

// One row of the table.
struct collection {
    const char *name;
    struct task_set task; // if there are no paths
    const char **paths;   // one file, or all the TSPLIB files of a folder
    int path_count;
    struct collection *next;
};

// Returns a list in the arena. A file or folder wins over a task of the same name.
struct collection *sources_find(char **operands, struct arena *arena, struct error *error);

// An instance, which lasts until its visit returns.
struct example {
    const char *name;
    struct instance instance;
    double reference; // a length, or NAN
    double cpu, wall; // seconds spent on reading it
};

struct reader {
    int count; // the most instances of a source, or 0 for the default
    int min_stops, max_stops;
    int draw_seed;
    struct referee referee; // for drawn instances
    struct engine *engine;
    bool (*visit)(void *context, const struct example *example, struct error *error);
    void *context;
};

bool source_read(const struct collection *source, const struct reader *reader, struct error *error);
