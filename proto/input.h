// A problem before it is read: a body with its query string, or a file with its flags.
#pragma once

#include "core/base/error.h"
#include "proto/format.h"

// A scalar field, or an option of a file's reader, as text. It wins over a JSON body's field.
struct setting {
    const char *name;
    const char *value; // NULL or empty turns a switch on
};

struct input {
    enum format format, reply_format;
    struct span text;
    struct span charset; // optional: as the Content-Type names it
    const struct setting *settings;
    int setting_count;
    struct span initial_tour; // optional: the text of a TSPLIB tour file
    bool by_flags;            // for the wording of messages
};

// NULL if it is not given.
const char *input_setting(const struct input *input, const char *name);

// What the stops are read from. JSON is a request, or an array of records with one for each stop.
enum source {
    SOURCE_REQUEST = 1,
    SOURCE_RECORDS = 2,
    SOURCE_CSV = 4,
    SOURCE_GEOJSON = 8,
    SOURCE_TSPLIB = 16,
};

enum source input_source(const struct input *input);
