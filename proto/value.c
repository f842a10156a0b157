#include "proto/value.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct excerpt value_excerpt(const json_t *value) {
    if (json_is_string(value))
        return text_excerpt(json_string_value(value), json_string_length(value), "\"");
    struct excerpt excerpt = {"missing"};
    if (json_is_number(value))
        snprintf(excerpt.text, sizeof excerpt.text, "%.15g", json_number_value(value));
    else if (json_is_array(value))
        snprintf(excerpt.text, sizeof excerpt.text, "an array of %zu", json_array_size(value));
    else if (json_is_object(value))
        excerpt = (struct excerpt){"an object"};
    else if (json_is_boolean(value))
        excerpt = json_is_true(value) ? (struct excerpt){"true"} : (struct excerpt){"false"};
    else if (json_is_null(value))
        excerpt = (struct excerpt){"null"};
    return excerpt;
}

struct excerpt span_excerpt(struct span value) {
    json_t *parsed = span_value(value);
    struct excerpt excerpt = json_is_string(parsed)
                                 ? value_excerpt(parsed)
                                 : text_excerpt(value.begin, span_size(value), "");
    json_decref(parsed);
    return excerpt;
}

bool value_refuse(const json_t *value, const char *name, const char *wanted, struct error *error) {
    const struct excerpt found = value_excerpt(value);
    return error_set(error, ERROR_INVALID, "%s must be %s, but is %s", name, wanted, found.text);
}

bool value_is_id(const json_t *value) {
    return json_is_string(value) || json_is_number(value);
}

bool value_is_between(const json_t *value, double low, double high) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= low && number <= high;
}

bool value_integer(const json_t *value, const char *name, int low, int high, int *integer,
                   struct error *error) {
    double number = json_number_value(value);
    if (value_is_between(value, low, high) && number == floor(number)) {
        *integer = (int)number;
        return true;
    }
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number from %d to %d", low, high);
    return value_refuse(value, name, wanted, error);
}

static int index_of(const char *name, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

// Gives "a, b or c".
static void list_names(const char *const *names, const char *last_joint, char *list, size_t size) {
    size_t used = 0;
    for (int i = 0; names[i] && used < size; i++) {
        const char *joint = names[i + 1] ? ", " : last_joint;
        used += snprintf(list + used, size - used, "%s%s", i > 0 ? joint : "", names[i]);
    }
}

bool value_choice(const json_t *value, const char *name, const char *const *names, int *choice,
                  struct error *error) {
    const char *text = json_string_value(value);
    *choice = text && strlen(text) == json_string_length(value) ? index_of(text, names) : -1;
    if (*choice >= 0)
        return true;
    char wanted[128];
    list_names(names, " or ", wanted, sizeof wanted);
    return value_refuse(value, name, wanted, error);
}

bool value_refuse_unknown(const char *what, const char *name, const char *const *names,
                          struct error *error) {
    char known[sizeof error->message];
    list_names(names, " and ", known, sizeof known);
    return error_set(error, ERROR_INVALID, "unknown %s %s; the %ss are %s", what,
                     text_quoted(name).text, what, known);
}

bool value_only_fields(json_t *object, const char *const *names, struct error *error) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        if (index_of(key, names) >= 0)
            continue;
        value_refuse_unknown("field", key, names, error);
        return error_in_field(error, key);
    }
    return true;
}

// A pointer that does not fit is dropped, and the steps added later point to an enclosing value.
bool error_in_field(struct error *error, const char *name) {
    char pointer[2 * sizeof error->pointer + 2] = "/";
    char *end = pointer + 1;
    for (; *name && end < pointer + sizeof error->pointer; name++) {
        if (*name == '~' || *name == '/')
            end = stpcpy(end, *name == '~' ? "~0" : "~1");
        else
            *end++ = *name;
    }
    end = stpcpy(end, error->pointer);
    return error_point(error, "%s", end < pointer + sizeof error->pointer ? pointer : "");
}

bool error_in_element(struct error *error, int index) {
    char name[16];
    snprintf(name, sizeof name, "%d", index);
    return error_in_field(error, name);
}
