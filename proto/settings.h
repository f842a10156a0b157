// The settings that there are, for the query string and for the command line alike.
#pragma once

#include "proto/input.h"

enum setting_type {
    SETTING_TEXT,
    SETTING_NUMBER,
    SETTING_BOOLEAN,
    SETTING_OF_FILE,  // an option of a reader, and not a field of the request
    SETTING_OF_REPLY, // nor is this one
};

struct setting_kind {
    const char *name, *flag;
    const char *argument; // as the help shows it; empty for a switch
    enum setting_type type;
    unsigned sources; // those that it applies to
    const char *help;
};

enum { SETTING_KIND_COUNT = 25 };
extern const struct setting_kind SETTING_KINDS[SETTING_KIND_COUNT];

// Checks that the settings are known and apply to the source, and puts the fields among them into
// `root`, where they are checked as a body's are.
bool settings_apply(const struct input *input, enum source source, json_t *root,
                    struct error *error);
