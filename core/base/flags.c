#include "core/base/flags.h"

#include "core/base/macros.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool take_text(const struct flag *flag, char ***arguments, const char **text,
                      struct error *error) {
    const char *equals = strchr(**arguments, '=');
    if (flag->type == FLAG_SWITCH) {
        *text = "";
        return !equals || error_set(error, ERROR_INVALID, "--%s takes no value", flag->name);
    }
    *text = equals ? equals + 1 : *++*arguments;
    return (*text && **text) || error_set(error, ERROR_INVALID, "--%s needs a value", flag->name);
}

static bool take_flag(char ***arguments, const struct flag_table *tables, int count,
                      struct error *error) {
    const char *argument = strcmp(**arguments, "-h") == 0   ? "--help"
                           : strcmp(**arguments, "-o") == 0 ? "--output"
                                                            : **arguments;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    for (const struct flag_table *table = tables; table < tables + count; table++)
        for (int i = 0; i < table->count; i++)
            if (strncmp(name, "--", 2) == 0 && strcmp(name + 2, table->flags[i].name) == 0)
                return take_text(&table->flags[i], arguments, &table->texts[i], error);
    return error_set(error, ERROR_INVALID, "unknown option \"%s\"", name);
}

bool flags_find(char **arguments, const struct flag_table *tables, int count, struct error *error) {
    for (; *arguments; arguments++)
        if (!take_flag(&arguments, tables, count, error))
            return false;
    return true;
}

bool flags_find_operands(char **arguments, const struct flag_table *tables, int count,
                         struct error *error) {
    char **operand = arguments;
    for (bool options = true; *arguments; arguments++) {
        if (!options || **arguments != '-' || strcmp(*arguments, "-") == 0)
            *operand++ = *arguments;
        else if (strcmp(*arguments, "--") == 0)
            options = false;
        else if (!take_flag(&arguments, tables, count, error))
            return false;
    }
    *operand = NULL;
    return true;
}

static bool is_choice(const char *text, const char *choices) {
    for (const char *at = choices;; at++) {
        size_t length = strcspn(at, "|");
        if (strlen(text) == length && strncmp(at, text, length) == 0)
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

// NaN for what is no unit.
static double unit_bytes(const char *unit) {
    static const char *const units[][2] = {{"", "B"}, {"K", "KiB"}, {"M", "MiB"}, {"G", "GiB"}};
    for (int i = 0; i < COUNT(units); i++)
        if (strcasecmp(unit, units[i][0]) == 0 || strcasecmp(unit, units[i][1]) == 0)
            return 1 << (10 * i);
    return NAN;
}

// NaN for what is no number of that type.
static double number(const char *text, enum flag_type type) {
    char *rest = NULL;
    double value = type == FLAG_REAL ? strtod(text, &rest) : (double)strtoll(text, &rest, 10);
    if (!isdigit((unsigned char)*text) && !(type == FLAG_REAL && *text == '.'))
        return NAN;
    return type == FLAG_SIZE ? value * unit_bytes(rest) : *rest ? NAN : value;
}

bool flag_read(const struct flag *flag, const char *text, const char *source, void *values,
               struct error *error) {
    void *field = (char *)values + flag->offset;
    const char *dashes = source ? "" : "--";
    source = source ? source : flag->name;
    text = text ? text : flag->fallback;
    if (!text)
        return true;
    if (flag->type == FLAG_SWITCH) {
        *(bool *)field = true;
    } else if (flag->type == FLAG_TEXT || flag->type == FLAG_CHOICE) {
        if (flag->type == FLAG_CHOICE && !is_choice(text, flag->argument))
            return error_set(error, ERROR_INVALID, "%s%s must be one of %s, but is \"%s\"", dashes,
                             source, flag->argument, text);
        *(const char **)field = text;
    } else {
        static const char *const kinds[] = {
            [FLAG_INTEGER] = "whole number", [FLAG_SIZE] = "size in bytes", [FLAG_REAL] = "number"};
        double value = number(text, flag->type);
        if (!(value >= flag->low && value <= flag->high))
            return error_set(error, ERROR_INVALID,
                             "%s%s must be a %s from %.10g to %.10g, but is \"%s\"", dashes, source,
                             kinds[flag->type], flag->low, flag->high, text);
        if (flag->type == FLAG_REAL)
            *(double *)field = value;
        else
            *(int *)field = (int)value;
    }
    return true;
}

bool flags_read(const struct flag_table *table, void *values, struct error *error) {
    for (int i = 0; i < table->count; i++)
        if (!flag_read(&table->flags[i], table->texts[i], NULL, values, error))
            return false;
    return true;
}

enum { HELP_COLUMN = 27, LINE_WIDTH = 80 };

// Prints words in the help's column, on a line that is filled up to `*column`.
static void print_word(const char *word, int length, int *column, FILE *out) {
    if (*column + 1 + length > LINE_WIDTH) {
        fputc('\n', out);
        *column = 0;
    }
    *column += fprintf(out, "%*s%.*s", MAX(HELP_COLUMN - *column, 1), "", length, word);
}

void flags_print(const struct flag *flags, int count, FILE *out) {
    for (const struct flag *flag = flags; flag < flags + count; flag++) {
        int column = fprintf(out, "  %s--%s%s%s", strcmp(flag->name, "output") == 0 ? "-o, " : "",
                             flag->name, *flag->argument ? " " : "", flag->argument);
        if (column > HELP_COLUMN - 2)
            column = LINE_WIDTH;
        for (const char *word = flag->help; *word; word += strspn(word, " ")) {
            const int length = (int)strcspn(word, " ");
            print_word(word, length, &column, out);
            word += length;
        }
        char fallback[LINE_WIDTH];
        if (flag->fallback) {
            snprintf(fallback, sizeof fallback, "(default: %s)", flag->fallback);
            print_word(fallback, (int)strlen(fallback), &column, out);
        }
        fputc('\n', out);
    }
}
