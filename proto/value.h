// Checks of parsed values, and the words in which a message shows what the user sent.
#pragma once

#include "core/formats/text.h"
#include "proto/span.h"

// A string in quotes, a number or literal as it is, and a container by its kind. NULL is "missing".
struct excerpt value_excerpt(const json_t *value);
struct excerpt span_excerpt(struct span value);

// Fails with "NAME must be WANTED, but is VALUE".
bool value_refuse(const json_t *value, const char *name, const char *wanted, struct error *error);

bool value_is_id(const json_t *value);
bool value_is_between(const json_t *value, double low, double high);

// A whole number, however it is written: 3.0 will do.
bool value_integer(const json_t *value, const char *name, int low, int high, int *integer,
                   struct error *error);

// Here and below, `names` ends with NULL. `choice` gets the index of the name that `value` is.
bool value_choice(const json_t *value, const char *name, const char *const *names, int *choice,
                  struct error *error);

bool value_refuse_unknown(const char *what, const char *name, const char *const *names,
                          struct error *error);

// Fails, naming the field, if the object has one that is not among `names`.
bool value_only_fields(json_t *object, const char *const *names, struct error *error);

// These put a step before the error's pointer, so that it grows as the error is passed outwards.
// They return false.
bool error_in_field(struct error *error, const char *name);
bool error_in_element(struct error *error, int index);
