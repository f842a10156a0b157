#include "proto/parse.h"

#include "core/base/json_guard.h"
#include "core/base/macros.h"
#include "proto/value.h"

#include <string.h>

enum {
    MAX_GROWTH = 128,  // no byte of text takes more than this once parsed
    POINTER_STEPS = 3, // as deep as a request goes
    JANSSON_MAX_DEPTH = 2048,
};

struct source {
    struct span text;
    const char *at;
    const struct budget *budget;
    bool gave_up;
};

// The first piece is always given, so a short text is parsed however late it is.
static size_t read_piece(void *piece, size_t room, void *context) {
    struct source *source = context;
    size_t size = MIN(room, (size_t)(source->text.end - source->at));
    if (size == 0)
        return 0;
    source->gave_up |= source->at > source->text.begin && budget_spent(source->budget);
    if (source->gave_up)
        return 0;
    memcpy(piece, source->at, size);
    source->at += size;
    return size;
}

// Points the error at the innermost value, key included, that has the byte before `place`.
static void point_at(struct span container, const char *place, int steps, struct error *error) {
    for (struct walk walk = span_walk(container); steps > 0 && walk_next(&walk);) {
        if (place > walk.value.end)
            continue;
        if (place <= (walk.key.begin ? walk.key : walk.value).begin)
            return;
        point_at(walk.value, place, steps - 1, error);
        json_t *key = span_value(walk.key);
        if (!walk.key.begin)
            error_in_element(error, walk.count - 1);
        else if (json_is_string(key))
            error_in_field(error, json_string_value(key));
        else
            error->pointer[0] = '\0';
        json_decref(key);
        return;
    }
}

// The string that ends at `place`, which jansson has found to be a valid key.
static struct span key_before(struct span text, const char *place) {
    const char *quote = place - 2;
    while (quote > text.begin && (*quote != '"' || quote[-1] == '\\'))
        quote--;
    return (struct span){quote, place};
}

static void explain(struct span text, const json_error_t *fault, struct error *error) {
    const char *place = text.begin + MIN((size_t)fault->position, span_size(text));
    if (json_error_code(fault) == json_error_out_of_memory) {
        error_no_memory(error);
        return;
    }
    if (json_error_code(fault) == json_error_duplicate_key) {
        const struct excerpt key = span_excerpt(key_before(text, place));
        error_set(error, ERROR_INVALID, "the field %s is repeated", key.text);
    } else if (json_error_code(fault) == json_error_stack_overflow) {
        error_set(error, ERROR_INVALID, "the JSON is nested deeper than the limit of %d levels",
                  JANSSON_MAX_DEPTH);
    } else {
        error_set(error, ERROR_INVALID, "malformed JSON at line %d, column %d: %s", fault->line,
                  fault->column, fault->text);
    }
    point_at(text, place, POINTER_STEPS, error);
    if (error->pointer[0]) {
        const struct error cause = *error;
        error_prefix(error, "%s", cause.pointer);
    }
}

json_t *parse_json(struct span text, const struct budget *budget, struct error *error) {
    const size_t limit = (size_t)MAX_PARSED_MIB << 20;
    if (span_size(text) == 0) {
        error_set(error, ERROR_INVALID, "the body is empty, but must be a JSON object");
        return NULL;
    }
    if (span_size(text) > limit / MAX_GROWTH &&
        !reading_has_room((double)span_parsed_size(text), "the JSON", error))
        return NULL;
    struct source source = {.text = text, .at = text.begin, .budget = budget};
    json_error_t fault;
    const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES;
    json_t *root = json_guard_load_from(read_piece, &source, flags, &fault);
    if (!root && json_error_code(&fault) == json_error_numeric_overflow) {
        source.at = text.begin; // an integer beyond 64 bits needs the slower way of reading them
        root = json_guard_load_from(read_piece, &source, flags | JSON_DECODE_INT_AS_REAL, &fault);
    }
    if (source.gave_up) {
        json_decref(root);
        reading_goes_on(budget, error);
        return NULL;
    }
    if (!root)
        explain(text, &fault, error);
    return root;
}
