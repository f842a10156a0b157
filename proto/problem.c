#include "proto/problem.h"

#include "core/base/macros.h"
#include "proto/fields.h"
#include "proto/files.h"
#include "proto/parse.h"
#include "proto/stops.h"
#include "proto/value.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <string.h>

static const char *const FIELDS[] = {
    "coordinates", "locations",     "matrix", "metric",       "ids",    "start",
    "end",         "start_id",      "end_id", "closed",       "method", "effort",
    "seed",        "time_limit_ms", "bound",  "initial_tour", "neural", NULL};

double problem_time_limit(const struct input *input, const struct limits *limits) {
    const char *setting = input_setting(input, "time_limit_ms");
    json_t *value = NULL;
    if (setting)
        value = span_value(span_of(setting));
    else if (input->format == FORMAT_JSON)
        value = span_value(span_member(span_trim(input->text), "time_limit_ms"));
    double milliseconds = value_is_between(value, DBL_MIN, limits->time_limit_ms)
                              ? json_number_value(value)
                              : MIN(DEFAULT_TIME_LIMIT_MS, limits->time_limit_ms);
    json_decref(value);
    return milliseconds / 1000;
}

// A file that was sent without its type fails as JSON, in words that would not help.
static bool suggest_format(const struct input *input, struct error *error) {
    const enum format format = format_of_file(NULL, input->text);
    const bool has_lines =
        span_size(input->text) > 0 && memchr(input->text.begin, '\n', span_size(input->text));
    if (error->kind != ERROR_INVALID || input->by_flags || format == FORMAT_JSON ||
        (format == FORMAT_CSV && !has_lines))
        return false;
    return error_prefix(error,
                        "to send a file, set its Content-Type, such as %s; as a JSON request",
                        format_bare_type(format));
}

static json_t *read_json(struct problem *problem, const struct input *input,
                         const struct reading *reading, struct error *error) {
    const struct span text = span_trim(input->text);
    if (!stops_within_limit(text, reading->max_stops, error))
        return NULL;
    json_t *root = parse_json(text, reading->budget, error);
    if (!root || !(json_is_object(root) || value_refuse(root, "a problem", "an object", error)) ||
        !value_only_fields(root, FIELDS, error)) {
        suggest_format(input, error);
    } else if (settings_apply(input, SOURCE_REQUEST, root, error) &&
               stops_read(problem, root, text, reading->budget, reading->arena, error)) {
        return root;
    }
    json_decref(root);
    return NULL;
}

static json_t *read_file(struct problem *problem, const struct input *input, enum source source,
                         const struct reading *reading, struct error *error) {
    json_t *root = json_object();
    if ((root || error_no_memory(error)) && settings_apply(input, source, root, error) &&
        files_read(problem, input, source, root, reading, error))
        return root;
    json_decref(root);
    return NULL;
}

// NULL if the problem can be written in the format.
static const char *objection_to(const struct problem *problem, enum format format) {
    if (format == FORMAT_SVG && !problem->places)
        return "the stops have costs but no coordinates, so they cannot be drawn as SVG";
    if (format == FORMAT_GEOJSON && !problem->on_globe && !problem->features)
        return "a GeoJSON reply needs stops with latitudes and longitudes";
    return NULL;
}

static bool read_also(struct problem *problem, const struct input *input, struct error *error) {
    const char *list = input_setting(input, "also");
    if (!list)
        return true;
    if (input->reply_format != FORMAT_JSON)
        return error_set(error, ERROR_INVALID, "%s, but the reply is to be %s",
                         input->by_flags ? "--also needs --json"
                                         : "also needs Accept: application/json",
                         format_bare_type(input->reply_format));
    problem->has_files = true;
    do {
        const size_t size = strcspn(list, ",");
        enum format format = 0;
        while (format < FORMATS && (strlen(FORMAT_NAMES[format]) != size ||
                                    strncmp(list, FORMAT_NAMES[format], size) != 0))
            format++;
        if (format == FORMATS)
            return value_refuse_unknown("format", text_excerpt(list, size, "").text, FORMAT_NAMES,
                                        error) ||
                   error_prefix(error, "also");
        problem->also[format] = !objection_to(problem, format);
        list += size;
    } while (*list++);
    return true;
}

static bool read_reply_formats(struct problem *problem, const struct input *input,
                               struct error *error) {
    const char *objection = objection_to(problem, input->reply_format);
    problem->reply_format = input->reply_format;
    return read_also(problem, input, error) &&
           (!objection || error_set(error, ERROR_INVALID, "%s", objection));
}

bool problem_read(struct problem *problem, const struct input *input, const struct limits *limits,
                  const struct budget *budget, struct arena *arena, struct error *error) {
    const struct reading reading = {.max_stops = limits->stops, .budget = budget, .arena = arena};
    const enum source source = input_source(input);
    json_t *root = source == SOURCE_REQUEST ? read_json(problem, input, &reading, error)
                                            : read_file(problem, input, source, &reading, error);
    const struct instance *instance = &problem->request.instance;
    if (root && source != SOURCE_TSPLIB) {
        problem->metric = metric_name(instance->metric);
        problem->places = instance->points;
        problem->on_globe = instance->metric == METRIC_GREAT_CIRCLE;
    }
    bool ok = root && fields_read(problem, root, input, limits, arena, error) &&
              read_reply_formats(problem, input, error);
    json_decref(root);
    return ok;
}

void problem_name_stop(const struct problem *problem, struct error *error) {
    if (error->stop < 0 || !problem->ids || !problem->ids[error->stop].begin)
        return;
    const struct excerpt id = span_excerpt(problem->ids[error->stop]);
    char stop[24];
    int length = snprintf(stop, sizeof stop, "stop %d", error->stop);
    const struct error plain = *error;
    const char *mention = strstr(plain.message, stop);
    while (mention && isdigit((unsigned char)mention[length]))
        mention = strstr(mention + length, stop);
    if (!mention) {
        error_prefix(error, "%s (id %s)", stop, id.text);
        return;
    }
    error_set(error, plain.kind, "%.*s (id %s)%s", (int)(mention + length - plain.message),
              plain.message, id.text, mention + length);
    error_point(error, "%s", plain.pointer);
    error->stop = plain.stop;
}

// Says what is wrong with a batch whose outline is not the right one.
static void explain_batch(struct span text, const struct budget *budget, struct error *error) {
    json_t *root = parse_json(text, budget, error);
    if (root && !json_is_object(root)) {
        value_refuse(root, "a batch", "an object", error);
    } else if (root && value_only_fields(root, (const char *const[]){"problems", NULL}, error)) {
        value_refuse(json_object_get(root, "problems"), "problems", "an array", error);
        error_in_field(error, "problems");
    }
    json_decref(root);
}

struct span *problems_split(struct span text, const struct limits *limits,
                            const struct budget *budget, int *count, struct arena *arena,
                            struct error *error) {
    struct walk batch = span_walk(text);
    bool outlined = walk_next(&batch) && span_says(batch.key, "problems") &&
                    span_begins(batch.value, '[') && !walk_next(&batch) && batch.closed;
    *count = outlined ? span_count(batch.value) : 0;
    if (*count > limits->problems) {
        error_set(error, ERROR_LIMIT,
                  "the batch has %d problems, more than the limit of %d; --max-problems raises it",
                  *count, limits->problems);
        error_in_field(error, "problems");
        return NULL;
    }
    struct span *problems = ARENA_NEW(arena, struct span, *count);
    if (!problems) {
        error_no_memory(error);
        return NULL;
    }
    struct walk walk = span_walk(batch.value);
    while (outlined && walk_next(&walk))
        problems[walk.count - 1] = walk.value;
    if (walk.closed)
        return problems;
    explain_batch(text, budget, error);
    return NULL;
}
