#include "proto/settings.h"

#include "proto/value.h"

#include <strings.h>

enum {
    TABLES = SOURCE_CSV | SOURCE_RECORDS,
    FILES = TABLES | SOURCE_GEOJSON | SOURCE_TSPLIB,
    ALL = FILES | SOURCE_REQUEST,
};

const struct setting_kind SETTING_KINDS[SETTING_KIND_COUNT] = {
    {"method", "method", "hybrid|neural|search", SETTING_TEXT, ALL,
     "The network and then the search (default), or one of them alone"},
    {"effort", "effort", "fast|standard|best", SETTING_TEXT, ALL,
     "How hard to search (default: standard)"},
    {"time_limit_ms", "time-limit-ms", "N", SETTING_NUMBER, ALL,
     "When to give the best tour so far (default: 30000)"},
    {"seed", "seed", "N", SETTING_NUMBER, ALL, "For the random choices (default: 0)"},
    {"bound", "bound", "", SETTING_BOOLEAN, ALL, "Also prove a lower bound on the optimum"},
    {"metric", "metric", "euclidean|manhattan|chebyshev|great_circle", SETTING_TEXT,
     ALL & ~SOURCE_TSPLIB, "How to measure between x and y; great_circle takes x as longitude"},
    {"start", "start", "N", SETTING_NUMBER, ALL, "The first stop, counting from 0"},
    {"end", "end", "N", SETTING_NUMBER, ALL, "The last stop, counting from 0"},
    {"start_id", "start-id", "ID", SETTING_TEXT, ALL, "The first stop, by its id"},
    {"end_id", "end-id", "ID", SETTING_TEXT, ALL, "The last stop, by its id"},
    {"closed", "closed", "true|false", SETTING_BOOLEAN, ALL,
     "Whether to return to the start (default: true, unless there is an end)"},
    {"neural.augmentations", "augmentations", "N", SETTING_NUMBER, ALL,
     "The network's views of the points, from 1 to 8"},
    {"neural.starts", "starts", "N", SETTING_NUMBER, ALL, "The stops that the network starts from"},
    {"neural.decode", "decode", "greedy|sample|beam", SETTING_TEXT, ALL,
     "How the network chooses each next stop (default: greedy)"},
    {"neural.width", "width", "N", SETTING_NUMBER, ALL,
     "Samples from each start, or tours in the beam"},
    {"neural.polish", "polish", "none|two_opt", SETTING_TEXT, ALL,
     "What improves the network's tours (default: none)"},
    {"lat", "lat", "COLUMN", SETTING_OF_FILE, TABLES,
     "The column of latitudes, by its name or its number from 1"},
    {"lon", "lon", "COLUMN", SETTING_OF_FILE, TABLES, "The column of longitudes"},
    {"x", "x", "COLUMN", SETTING_OF_FILE, TABLES, "The column of x, on a plane"},
    {"y", "y", "COLUMN", SETTING_OF_FILE, TABLES, "The column of y"},
    {"id", "id", "COLUMN", SETTING_OF_FILE, TABLES | SOURCE_GEOJSON,
     "The column or property of ids (default: id, or else name)"},
    {"delimiter", "delimiter", "comma|semicolon|tab|pipe|space", SETTING_OF_FILE, SOURCE_CSV,
     "What parts the cells (default: as the header shows)"},
    {"decimal", "decimal", "point|comma", SETTING_OF_FILE, TABLES,
     "The decimal mark (default: as the numbers show)"},
    {"encoding", "encoding", "NAME", SETTING_OF_FILE, FILES,
     "The file's encoding, such as windows-1252 or utf-16 (default: utf-8)"},
    {"also", "also", "FORMAT,...", SETTING_OF_REPLY, ALL,
     "Put the same tour into the JSON reply as csv, geojson, tsplib, svg or json"},
};

static const struct setting_kind *find_kind(const char *name, struct error *error) {
    const char *names[SETTING_KIND_COUNT + 1] = {0};
    for (int i = 0; i < SETTING_KIND_COUNT; i++) {
        names[i] = SETTING_KINDS[i].name;
        if (strcmp(name, names[i]) == 0)
            return &SETTING_KINDS[i];
    }
    value_refuse_unknown("parameter", name, names, error);
    return NULL;
}

static const char *source_name(enum source source) {
    return source == SOURCE_REQUEST   ? "a JSON request"
           : source == SOURCE_RECORDS ? "JSON records"
           : source == SOURCE_GEOJSON ? "GeoJSON"
           : source == SOURCE_TSPLIB  ? "a TSPLIB file"
                                      : "CSV";
}

// Text that is not of the type stays a string, so that the field's check can quote it.
static json_t *value_of(enum setting_type type, const char *text) {
    if (type == SETTING_BOOLEAN && (!*text || !strcasecmp(text, "true") || !strcmp(text, "1")))
        return json_true();
    if (type == SETTING_BOOLEAN && (!strcasecmp(text, "false") || !strcmp(text, "0")))
        return json_false();
    json_t *number = type == SETTING_NUMBER ? span_value(span_of(text)) : NULL;
    if (json_is_number(number))
        return number;
    json_decref(number);
    return json_string(text);
}

static bool set_field(json_t *root, const struct setting_kind *kind, const char *text,
                      struct error *error) {
    const char *dot = strchr(kind->name, '.');
    if (dot && !json_object_get(root, "neural") &&
        json_object_set_new(root, "neural", json_object()))
        return error_no_memory(error);
    json_t *object = dot ? json_object_get(root, "neural") : root;
    if (!json_is_object(object))
        return true; // which the field's check refuses
    json_t *value = value_of(kind->type, text);
    if (!value)
        return error_set(error, ERROR_INVALID, "%s is not UTF-8 text", kind->name);
    return json_object_set_new(object, dot ? dot + 1 : kind->name, value) == 0 ||
           error_no_memory(error);
}

bool settings_apply(const struct input *input, enum source source, json_t *root,
                    struct error *error) {
    bool seen[SETTING_KIND_COUNT] = {0};
    for (int i = 0; i < input->setting_count; i++) {
        const struct setting_kind *kind = find_kind(input->settings[i].name, error);
        if (!kind)
            return false;
        if (seen[kind - SETTING_KINDS])
            return error_set(error, ERROR_INVALID, "the parameter %s is repeated", kind->name);
        seen[kind - SETTING_KINDS] = true;
        if (!(kind->sources & source))
            return error_set(error, ERROR_INVALID, "%s does not apply to %s", kind->name,
                             source_name(source));
        if (kind->type != SETTING_OF_FILE && kind->type != SETTING_OF_REPLY &&
            !set_field(root, kind, input_setting(input, kind->name), error))
            return false;
    }
    return true;
}
