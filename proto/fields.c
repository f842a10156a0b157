#include "proto/fields.h"

#include "core/formats/tsplib.h"
#include "proto/value.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From here on a double does not hold every integer, and only the text tells them apart.
static const double INEXACT = 0x1p53;

const char *const METHOD_NAMES[] = {
    [METHOD_HYBRID] = "hybrid", [METHOD_NEURAL] = "neural", [METHOD_SEARCH] = "search", NULL};

static const char *const EFFORT_NAMES[] = {
    [EFFORT_STANDARD] = "standard", [EFFORT_FAST] = "fast", [EFFORT_BEST] = "best", NULL};

static const char *const DECODE_NAMES[] = {
    [DECODE_GREEDY] = "greedy", [DECODE_SAMPLE] = "sample", [DECODE_BEAM] = "beam", NULL};

static const char *const POLISH_NAMES[] = {
    [POLISH_NONE] = "none", [POLISH_TWO_OPT] = "two_opt", NULL};

// A field as it was written, which has all the digits of a long number.
static struct span text_of(const struct input *input, const char *name) {
    const char *setting = input_setting(input, name);
    return setting ? span_of(setting) : span_member(span_trim(input->text), name);
}

// These three leave the result as it is if the field is absent.
static bool read_integer(const json_t *object, const char *name, int low, int high, int *integer,
                         struct error *error) {
    const json_t *value = json_object_get(object, name);
    return !value || value_integer(value, name, low, high, integer, error) ||
           error_in_field(error, name);
}

static bool read_choice(const json_t *object, const char *name, const char *const *names,
                        int *choice, struct error *error) {
    const json_t *value = json_object_get(object, name);
    return !value || value_choice(value, name, names, choice, error) || error_in_field(error, name);
}

static bool read_flag(const json_t *object, const char *name, bool *flag, struct error *error) {
    const json_t *value = json_object_get(object, name);
    if (value && !json_is_boolean(value)) {
        value_refuse(value, name, "true or false", error);
        return error_in_field(error, name);
    }
    *flag = value ? json_is_true(value) : *flag;
    return true;
}

static bool is_same_id(struct span id, const json_t *wanted, struct span wanted_text) {
    if (span_size(id) == span_size(wanted_text) &&
        memcmp(id.begin, wanted_text.begin, span_size(id)) == 0)
        return true;
    json_t *value = span_value(id); // it may be spelt in another way
    double number = json_number_value(value);
    bool same = json_is_number(value) && json_is_number(wanted)
                    ? number == json_number_value(wanted) && fabs(number) < INEXACT
                    : json_equal(value, wanted);
    json_decref(value);
    return same;
}

static bool find_id(const struct problem *problem, const char *name, const json_t *wanted,
                    struct span wanted_text, int *found, struct error *error) {
    if (!value_is_id(wanted))
        return value_refuse(wanted, name, "a string or a number", error);
    const struct excerpt id = span_excerpt(wanted_text);
    for (int stop = 0; problem->ids && stop < problem->request.instance.n; stop++) {
        if (!problem->ids[stop].begin || !is_same_id(problem->ids[stop], wanted, wanted_text))
            continue;
        if (*found != NO_STOP)
            return error_set(error, ERROR_INVALID,
                             "%s is %s, but stops %d and %d both have that id", name, id.text,
                             *found, stop);
        *found = stop;
    }
    return *found != NO_STOP ||
           error_set(error, ERROR_INVALID, "%s is %s, but no stop has that id", name, id.text);
}

// Reads a stop that is named by its index or by its id, if at all.
static bool read_stop(const struct problem *problem, const json_t *root, const struct input *input,
                      const char *by_index, const char *by_id, int *stop, struct error *error) {
    *stop = NO_STOP;
    const json_t *id = json_object_get(root, by_id);
    if (!id)
        return read_integer(root, by_index, 0, problem->request.instance.n - 1, stop, error);
    if (json_object_get(root, by_index))
        error_set(error, ERROR_INVALID, "%s and %s are both given, but a problem takes one",
                  by_index, by_id);
    else if (find_id(problem, by_id, id, text_of(input, by_id), stop, error))
        return true;
    return error_in_field(error, by_id);
}

static bool read_ends(struct problem *problem, const json_t *root, const struct input *input,
                      struct error *error) {
    int start = NO_STOP, end = NO_STOP;
    if (!read_stop(problem, root, input, "start", "start_id", &start, error) ||
        !read_stop(problem, root, input, "end", "end_id", &end, error))
        return false;
    bool closed = end == NO_STOP || end == start;
    if (!read_flag(root, "closed", &closed, error))
        return false;
    if (!closed && end != NO_STOP && end == start) {
        error_set(error, ERROR_INVALID, "closed is false, but start and end are both stop %d", end);
        error->stop = end;
        return error_in_field(error, "closed");
    }
    struct instance *instance = &problem->request.instance;
    instance->closed = closed;
    instance->start = closed && start == NO_STOP ? 0 : start;
    instance->end = end == instance->start ? NO_STOP : end;
    return true;
}

static bool read_seed(const json_t *value, const struct input *input, uint64_t *seed,
                      struct error *error) {
    double number = json_number_value(value);
    if (value_is_between(value, 0, INEXACT - 1) && number == floor(number)) {
        *seed = (uint64_t)number;
        return true;
    }
    if (number >= INEXACT) {
        const struct excerpt digits = span_excerpt(text_of(input, "seed"));
        char *end = NULL;
        errno = 0;
        *seed = strtoull(digits.text, &end, 10);
        if (errno == 0 && *end == '\0')
            return true;
    }
    value_refuse(value, "seed", "a whole number from 0 to 2^64 - 1", error);
    return error_in_field(error, "seed");
}

static bool check_time_limit(const json_t *value, int limit, struct error *error) {
    if (!value || value_is_between(value, DBL_MIN, limit))
        return true;
    if (json_number_value(value) > limit)
        error_set(
            error, ERROR_LIMIT,
            "time_limit_ms is %.15g, more than the limit of %d; --max-time-limit-ms raises it",
            json_number_value(value), limit);
    else
        value_refuse(value, "time_limit_ms", "a number above 0", error);
    return error_in_field(error, "time_limit_ms");
}

// The core checks that the stops make a tour.
static bool read_initial_tour(struct request *request, const json_t *list, struct arena *arena,
                              struct error *error) {
    int n = request->instance.n;
    if (json_array_size(list) != (size_t)n) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "an array of %d, with each stop once", n);
        return value_refuse(list, "initial_tour", wanted, error);
    }
    int *tour = ARENA_NEW(arena, int, n);
    if (!tour)
        return error_no_memory(error);
    for (int i = 0; i < n; i++)
        if (!value_integer(json_array_get(list, i), "a stop of initial_tour", 0, n - 1, &tour[i],
                           error))
            return error_in_element(error, i);
    request->initial_tour = tour;
    return true;
}

static bool read_tour_file(struct request *request, struct span file, struct arena *arena,
                           struct error *error) {
    request->initial_tour =
        tsplib_read_tour(file.begin, span_size(file), request->instance.n, arena, error);
    return request->initial_tour || error_prefix(error, "the tour file");
}

static bool read_neural(struct request *request, json_t *neural, struct error *error) {
    static const char *const fields[] = {"augmentations", "starts", "decode",
                                         "width",         "polish", NULL};
    int decode = DECODE_GREEDY, polish = POLISH_NONE;
    bool ok = (json_is_object(neural) || value_refuse(neural, "neural", "an object", error)) &&
              value_only_fields(neural, fields, error) &&
              read_integer(neural, "augmentations", 1, MAX_VIEWS, &request->augmentations, error) &&
              read_integer(neural, "starts", 1, INT_MAX, &request->starts, error) &&
              read_choice(neural, "decode", DECODE_NAMES, &decode, error) &&
              read_integer(neural, "width", 1, MAX_WIDTH, &request->width, error) &&
              read_choice(neural, "polish", POLISH_NAMES, &polish, error);
    request->decode = decode;
    request->polish = polish;
    return ok;
}

bool fields_read(struct problem *problem, const json_t *root, const struct input *input,
                 const struct limits *limits, struct arena *arena, struct error *error) {
    struct request *request = &problem->request;
    const json_t *seed = json_object_get(root, "seed");
    const json_t *tour = json_object_get(root, "initial_tour");
    json_t *neural = json_object_get(root, "neural");
    int method = METHOD_HYBRID, effort = EFFORT_STANDARD;
    bool ok =
        read_ends(problem, root, input, error) &&
        read_choice(root, "method", METHOD_NAMES, &method, error) &&
        read_choice(root, "effort", EFFORT_NAMES, &effort, error) &&
        read_flag(root, "bound", &request->bound, error) &&
        check_time_limit(json_object_get(root, "time_limit_ms"), limits->time_limit_ms, error) &&
        (!seed || read_seed(seed, input, &request->seed, error)) &&
        (!tour || read_initial_tour(request, tour, arena, error) ||
         error_in_field(error, "initial_tour")) &&
        (!input->initial_tour.begin ||
         read_tour_file(request, input->initial_tour, arena, error)) &&
        (!neural || read_neural(request, neural, error) || error_in_field(error, "neural"));
    request->method = method;
    request->effort = effort;
    return ok;
}
