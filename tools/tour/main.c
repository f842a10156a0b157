// tour: finds the command, and turns how it ended into an exit status.
#include "tools/tour/command.h"
#include "tools/tour/files.h"
#include "tools/tour/interrupt.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_BAD_INPUT = 2, EXIT_NO_TOUR = 3, EXIT_SIGNAL = 128 };

static const struct command *const COMMANDS[] = {&SOLVE, &PLOT, &GENERATE, &EVAL, &BENCH, NULL};

static void print_help(FILE *out) {
    fputs("Usage: tour COMMAND [OPTION]... [ARGUMENT]...\n"
          "Finds shortest tours, with no daemon, and measures how well that is done.\n"
          "\nCommands:\n",
          out);
    for (int i = 0; COMMANDS[i]; i++)
        fprintf(out, "  %-10s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n\"tour COMMAND --help\" tells more, and \"tour --version\" prints the version.\n"
          "\nExamples:\n"
          "  tour solve stops.csv > route.csv\n"
          "  tour plot stops.geojson -o route.svg\n"
          "  tour eval --effort fast,standard uniform:500\n"
          "\nExit status:\n"
          "  0          Done\n"
          "  1          A failure, such as a full disk\n"
          "  2          Bad input or bad options\n"
          "  3          No tour was found: legs are forbidden, or the time was too short\n"
          "  128 + N    Cut short by signal N, so 130 after Ctrl-C\n",
          out);
}

static const struct command *find_command(const char *name, struct error *error) {
    for (int i = 0; COMMANDS[i]; i++)
        if (strcmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i];
    if (file_exists(name))
        error_set(error, ERROR_INVALID, "a command must come first, as in: tour solve %s", name);
    else
        error_set(error, ERROR_INVALID, "\"%s\" is no command; see tour --help", name);
    return NULL;
}

static bool run_command(char **arguments, bool help, struct error *error) {
    const struct command *command = find_command(arguments[0], error);
    if (!command)
        return false;
    struct call call = {0};
    bool ok = command_read(command, arguments + 1, &call, error);
    if (!ok) {
        const struct error cause = *error;
        error_set(error, cause.kind, "%s; see tour %s --help", cause.message, command->name);
    } else if (help || call.help) {
        command_print_help(command, stdout);
    } else {
        ok = command->run(&call, error);
    }
    arena_free(&call.arena);
    return ok;
}

static bool run(char **arguments, struct error *error) {
    const char *first = arguments[0];
    const bool help = !strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h");
    if (strcmp(first, "--version") == 0)
        puts("tour " TOUR_VERSION);
    else if (help && !arguments[1])
        print_help(stdout);
    else if (!run_command(arguments + help, help, error))
        return false;
    struct output output;
    return output_open(&output, NULL, error) && output_commit(&output, error);
}

static int status_of(enum error_kind kind) {
    if (kind == ERROR_INVALID || kind == ERROR_LIMIT)
        return EXIT_BAD_INPUT;
    return kind == ERROR_INFEASIBLE || kind == ERROR_TIME ? EXIT_NO_TOUR : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    signal(SIGXFSZ, SIG_IGN); // so that the write fails, and its partial file is removed
    struct error error;
    const bool ok = run(argv + 1, &error);
    if (!ok)
        fprintf(stderr, "tour: %s\n", error.message);
    if (interrupt_signal() && (ok || error.kind == ERROR_TIME))
        return EXIT_SIGNAL + interrupt_signal();
    return ok ? EXIT_SUCCESS : status_of(error.kind);
}
