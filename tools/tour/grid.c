#include "tools/tour/grid.h"

#include <string.h>

struct axis {
    const char *name, *values[MAX_VARIANTS];
    int count, at;
};

static bool too_many(struct error *error) {
    return error_set(error, ERROR_LIMIT, "the lists of values make more than %d combinations",
                     MAX_VARIANTS);
}

static bool split(struct axis *axis, struct setting setting, struct arena *arena,
                  struct error *error) {
    char *rest = arena_print(arena, "%s", setting.value);
    if (!rest) {
        error_no_memory(error);
        return false;
    }
    axis->name = setting.name;
    while (rest && axis->count < MAX_VARIANTS)
        axis->values[axis->count++] = strsep(&rest, ",");
    return !rest || too_many(error);
}

// Counts through the combinations, the last axis fastest. Returns false after the last.
static bool advance(struct axis *axes, int count) {
    while (count-- > 0) {
        if (++axes[count].at < axes[count].count)
            return true;
        axes[count].at = 0;
    }
    return false;
}

static const struct axis *find_axis(const struct axis *axes, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (strcmp(axes[i].name, name) == 0)
            return &axes[i];
    return NULL;
}

static bool is_at(const struct axis *axis, const char *value) {
    return axis && strcmp(axis->values[axis->at], value) == 0;
}

// Beside other methods, `neural` has the network's settings to itself, and leaves them the effort.
// Beside other decoders, `greedy` has no width.
static bool applies(const struct grid *grid, const struct axis *axes, int count, const char *name) {
    const bool neural = is_at(find_axis(axes, count, "method"), "neural");
    const struct axis *decode = find_axis(axes, count, "neural.decode");
    if (strcmp(name, "neural.width") == 0 && is_at(decode, "greedy") && decode->count > 1)
        return false;
    if (setting_is_neural(name))
        return !grid->mixed || neural;
    return !grid->mixed || !neural || strcmp(name, "effort") != 0;
}

static const char *column_name(const char *setting) {
    const char *dot = strchr(setting, '.');
    return dot ? dot + 1 : setting;
}

// A number means nothing without its name.
static const char *extend_label(const char *label, const char *name, const char *value,
                                struct arena *arena) {
    const bool number = *value >= '0' && *value <= '9';
    return !label || !*value
               ? label
               : arena_print(arena, "%s%s%s%s%s", label, *label ? ", " : "",
                             number ? column_name(name) : "", number ? " " : "", value);
}

static bool add_variant(struct grid *grid, const struct axis *axes, int count, struct arena *arena,
                        struct error *error) {
    struct setting settings[SETTING_KIND_COUNT];
    struct variant variant = {.label = ""};
    int used = 0, column = 0;
    for (const struct axis *axis = axes; axis < axes + count; axis++) {
        const bool applied = applies(grid, axes, count, axis->name);
        const char *value = applied ? axis->values[axis->at] : "";
        if (applied)
            settings[used++] = (struct setting){axis->name, value};
        else if (axis->at > 0) // a repeat of the combination that had its first value
            return true;
        if (axis->count > 1) {
            variant.values[column++] = value;
            variant.label = extend_label(variant.label, axis->name, value, arena);
        }
    }
    if (!variant.label)
        return error_no_memory(error);
    if (grid->count == MAX_VARIANTS)
        return too_many(error);
    if (!settings_to_request(settings, used, &variant.request, &variant.time_limit, error))
        return false;
    grid->variants[grid->count++] = variant;
    return true;
}

bool grid_read(struct grid *grid, struct call *call, struct error *error) {
    struct axis axes[SETTING_KIND_COUNT] = {0};
    const int count = call->setting_count;
    for (int i = 0; i < count; i++) {
        if (!split(&axes[i], call->settings[i], &call->arena, error))
            return false;
        if (axes[i].count > 1)
            grid->columns[grid->column_count++] = column_name(axes[i].name);
    }
    const struct axis *method = find_axis(axes, count, "method");
    for (int i = 0; method && method->count > 1 && i < method->count; i++)
        grid->mixed |= strcmp(method->values[i], "neural") == 0;
    do {
        if (!add_variant(grid, axes, count, &call->arena, error))
            return false;
    } while (advance(axes, count));
    return true;
}
