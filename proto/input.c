#include "proto/input.h"

const char *input_setting(const struct input *input, const char *name) {
    for (int i = 0; i < input->setting_count; i++)
        if (strcmp(input->settings[i].name, name) == 0)
            return input->settings[i].value ? input->settings[i].value : "";
    return NULL;
}

enum source input_source(const struct input *input) {
    if (input->format == FORMAT_CSV)
        return SOURCE_CSV;
    if (input->format == FORMAT_GEOJSON)
        return SOURCE_GEOJSON;
    if (input->format == FORMAT_TSPLIB)
        return SOURCE_TSPLIB;
    const struct walk walk = span_walk(span_trim(input->text));
    return walk.closer == ']' && span_begins(walk.rest, '{') ? SOURCE_RECORDS : SOURCE_REQUEST;
}
