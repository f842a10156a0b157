#include "tools/tour/command.h"

#include "core/base/cores.h"
#include "core/base/macros.h"

#include <limits.h>
#include <string.h>

#define AT(field) offsetof(struct shared_options, field)

struct shared_options {
    const char *weights, *backend, *precision;
    int threads;
    bool help;
};

static const struct flag NETWORK_FLAGS[] = {
    {"weights", "FILE", NULL, FLAG_TEXT, AT(weights), 0, 0,
     "A safetensors file to use in place of the embedded model"},
    {"backend", "auto|cpu|cuda", "cpu", FLAG_CHOICE, AT(backend), 0, 0,
     "Where the network runs. A GPU repays its start only on many instances"},
    {"precision", "auto|f32", "auto", FLAG_CHOICE, AT(precision), 0, 0,
     "auto may use 16-bit products"},
};

// A command without OPTIONS_THREADS has only the last.
static const struct flag LAST_FLAGS[] = {
    {"threads", "N", NULL, FLAG_INTEGER, AT(threads), 1, MAX_CORES,
     "Cores to use (default: all that it may)"},
    {"help", "", NULL, FLAG_SWITCH, AT(help), 0, 0, "Print this"},
};

enum { OWN, PROBLEM, METHOD, NETWORK, LAST, TABLES };

static const char *const HEADINGS[TABLES] = {[OWN] = "Options",
                                             [PROBLEM] = "The problem",
                                             [METHOD] = "The method",
                                             [NETWORK] = "The network"};

// The tables of one command. Those that it does not take are empty.
struct menu {
    struct flag_table tables[TABLES];
    struct flag settings[TABLES][SETTING_KIND_COUNT];
    const char *names[TABLES][SETTING_KIND_COUNT];
};

static bool is_of_method(const char *name) {
    static const char *const names[] = {"method", "effort", "time_limit_ms", "seed", "bound"};
    for (int i = 0; i < COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return setting_is_neural(name);
}

bool setting_is_neural(const char *name) {
    return strncmp(name, "neural.", strlen("neural.")) == 0;
}

static void menu_open(struct menu *menu, const struct command *command) {
    const bool threads = command->groups & OPTIONS_THREADS;
    *menu = (struct menu){
        .tables = {
            [OWN] = {command->flags, command->flag_count},
            [PROBLEM] = {menu->settings[PROBLEM]},
            [METHOD] = {menu->settings[METHOD]},
            [NETWORK] = {NETWORK_FLAGS,
                         command->groups & OPTIONS_NETWORK ? COUNT(NETWORK_FLAGS) : 0},
            [LAST] = {LAST_FLAGS + !threads, COUNT(LAST_FLAGS) - !threads},
        }};
    for (int i = 0; i < SETTING_KIND_COUNT; i++) {
        const struct setting_kind *kind = &SETTING_KINDS[i];
        const int table = is_of_method(kind->name) ? METHOD : PROBLEM;
        const unsigned group = kind->type == SETTING_OF_REPLY ? OPTIONS_REPLY
                               : table == METHOD              ? OPTIONS_METHOD
                                                              : OPTIONS_PROBLEM;
        if (!(command->groups & group))
            continue;
        const int place = menu->tables[table].count++;
        menu->names[table][place] = kind->name;
        menu->settings[table][place] =
            (struct flag){.name = kind->flag,
                          .argument = kind->argument,
                          .type = *kind->argument ? FLAG_TEXT : FLAG_SWITCH,
                          .help = kind->help};
    }
}

static void take_settings(const struct menu *menu, struct call *call) {
    for (int table = PROBLEM; table <= METHOD; table++) {
        for (int i = 0; i < menu->tables[table].count; i++) {
            const char *text = menu->tables[table].texts[i];
            if (text)
                call->settings[call->setting_count++] =
                    (struct setting){menu->names[table][i], *text ? text : "true"};
        }
    }
}

bool command_read(const struct command *command, char **arguments, struct call *call,
                  struct error *error) {
    struct menu menu;
    menu_open(&menu, command);
    for (int i = 0; i < TABLES; i++)
        menu.tables[i].texts = ARENA_NEW(&call->arena, const char *, menu.tables[i].count);
    if (call->arena.failed)
        return error_no_memory(error);
    struct shared_options shared = {.precision = "auto", .threads = cores_usable()};
    if (!flags_find_operands(arguments, menu.tables, TABLES, error) ||
        !flags_read(&menu.tables[NETWORK], &shared, error) ||
        !flags_read(&menu.tables[LAST], &shared, error))
        return false;
    take_settings(&menu, call);
    call->flags = menu.tables[OWN];
    call->help = shared.help;
    call->solver = (struct solver_options){.weights = shared.weights,
                                           .backend = shared.backend,
                                           .exact = strcmp(shared.precision, "f32") == 0,
                                           .cores = shared.threads};
    for (call->operands = arguments; arguments[call->operand_count];)
        call->operand_count++;
    return true;
}

void command_print_help(const struct command *command, FILE *out) {
    struct menu menu;
    menu_open(&menu, command);
    fputs(command->usage, out);
    const int order[] = {OWN, LAST, PROBLEM, METHOD, NETWORK};
    for (int i = 0; i < COUNT(order); i++) {
        const struct flag_table *table = &menu.tables[order[i]];
        if (table->count > 0 && HEADINGS[order[i]])
            fprintf(out, "\n%s:\n", HEADINGS[order[i]]);
        flags_print(table->flags, table->count, out);
    }
    fprintf(out, "\n%s", command->notes);
}

bool settings_to_request(const struct setting *settings, int count, struct request *request,
                         double *time_limit, struct error *error) {
    static const char ONE_STOP[] = "{\"coordinates\":[[0,0]]}";
    const struct limits limits = {.stops = 1, .time_limit_ms = INT_MAX};
    const struct input input = {
        .text = span_of(ONE_STOP), .settings = settings, .setting_count = count, .by_flags = true};
    struct arena arena = {0};
    struct problem problem = {0};
    const bool ok = problem_read(&problem, &input, &limits, NULL, &arena, error);
    *request = problem.request;
    request->instance = (struct instance){0};
    *time_limit = problem_time_limit(&input, &limits);
    arena_free(&arena);
    return ok;
}
