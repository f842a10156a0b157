// One of tour's commands, and a call of it.
#pragma once

#include "core/base/flags.h"
#include "core/solver.h"
#include "proto/problem.h"
#include "proto/settings.h"

// The options that several commands take.
enum option_group {
    OPTIONS_METHOD = 1,  // a request's fields that say how to solve it
    OPTIONS_PROBLEM = 2, // its other fields, and those that say how to read a file
    OPTIONS_NETWORK = 4,
    OPTIONS_THREADS = 8,
    OPTIONS_REPLY = 16,
};

struct call {
    char **operands;
    int operand_count;
    struct flag_table flags; // the command's own, still to be read
    struct setting settings[SETTING_KIND_COUNT];
    int setting_count;
    struct solver_options solver;
    bool help;
    struct arena arena; // lasts until the command has returned
};

struct command {
    const char *name, *summary;
    const char *usage, *notes; // its help, before and after the options
    const struct flag *flags;
    int flag_count;
    int groups; // of enum option_group
    bool (*run)(struct call *call, struct error *error);
};

extern const struct command SOLVE, PLOT, GENERATE, EVAL, BENCH;

// `arguments` are those after the command's name. The caller frees the call's arena.
bool command_read(const struct command *command, char **arguments, struct call *call,
                  struct error *error);

void command_print_help(const struct command *command, FILE *out);

// Whether a setting is one of those under `neural`.
bool setting_is_neural(const char *name);

// Reads settings as the daemon would, into a request that still needs its instance.
bool settings_to_request(const struct setting *settings, int count, struct request *request,
                         double *time_limit, struct error *error);
