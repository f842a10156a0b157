#include "proto/format.h"

#include "core/base/macros.h"
#include "core/formats/number.h"

#include <strings.h>

const char *const FORMAT_NAMES[] = {"json", "csv", "geojson", "tsplib", "svg", NULL};

static const struct {
    const char *type, *full_type;
    const char *extensions[5];
} KINDS[FORMATS] = {
    {"application/json", "application/json", {".json"}},
    {"text/csv", "text/csv; charset=utf-8", {".csv", ".tsv"}},
    {"application/geo+json", "application/geo+json", {".geojson"}},
    {"text/x-tsplib", "text/x-tsplib; charset=utf-8", {".tsp", ".atsp", ".hcp", ".vrp", ".tour"}},
    {"image/svg+xml", "image/svg+xml", {".svg"}},
};

const char *format_media_type(enum format format) {
    return KINDS[format].full_type;
}

const char *format_bare_type(enum format format) {
    return KINDS[format].type;
}

// Takes what comes before the next `separator`, and the separator too.
static struct span take_item(struct span *list, char separator) {
    const char *end = memchr(list->begin, separator, span_size(*list));
    const struct span item = {list->begin, end ? end : list->end};
    list->begin = end ? end + 1 : list->end;
    return span_trim(item);
}

static bool is(struct span text, const char *name) {
    return span_size(text) == strlen(name) && strncasecmp(text.begin, name, strlen(name)) == 0;
}

static struct span find_parameter(struct span parameters, const char *name) {
    while (span_size(parameters) > 0) {
        struct span value = take_item(&parameters, ';');
        if (!is(take_item(&value, '='), name))
            continue;
        const bool quoted = span_size(value) >= 2 && *value.begin == '"';
        return (struct span){value.begin + quoted, value.end - quoted};
    }
    return (struct span){0};
}

static enum format find_type(struct span type) {
    enum format format = 0;
    while (format < FORMATS && !is(type, KINDS[format].type))
        format++;
    return format;
}

enum format format_of_content_type(const char *header) {
    struct span rest = span_of(header ? header : "");
    const struct span type = take_item(&rest, ';');
    const enum format format = is(type, "text/tab-separated-values") ? FORMAT_CSV : find_type(type);
    return format < FORMAT_SVG ? format : FORMAT_JSON;
}

struct span format_charset(const char *header) {
    return find_parameter(span_of(header ? header : ""), "charset");
}

// The type with the highest weight, and of equals the first. A wildcard means JSON, and loses a
// tie.
enum format format_of_accept(const char *header) {
    enum format best = FORMAT_JSON;
    double best_weight = 0;
    for (struct span list = span_of(header ? header : ""); span_size(list) > 0;) {
        struct span range = take_item(&list, ',');
        const struct span type = take_item(&range, ';'), q = find_parameter(range, "q");
        const bool wild = is(type, "*/*") || is(type, "application/*");
        const enum format format = wild ? FORMAT_JSON : find_type(type);
        double weight = 0;
        if (!number_read(q.begin, span_size(q), &weight))
            weight = 1;
        weight -= wild ? 1e-4 : 0;
        if (format < FORMATS && weight > best_weight) {
            best = format;
            best_weight = weight;
        }
    }
    return best;
}

static bool begins_with_word(struct span text, const char *word) {
    const size_t size = MIN(span_size(text), 1 << 14);
    return size > 0 && memmem(text.begin, size, word, strlen(word));
}

enum format format_of_extension(const char *path) {
    const char *extension = path ? strrchr(path, '.') : NULL;
    for (enum format format = 0; extension && format < FORMATS; format++)
        for (int i = 0; i < COUNT(KINDS->extensions) && KINDS[format].extensions[i]; i++)
            if (strcasecmp(extension, KINDS[format].extensions[i]) == 0)
                return format;
    return FORMATS;
}

enum format format_of_file(const char *path, struct span text) {
    const enum format named = format_of_extension(path);
    if (named != FORMATS && named != FORMAT_JSON) // a .json file may be GeoJSON
        return named;
    text = span_trim(text.begin ? text : span_of(""));
    if (span_begins(text, '{'))
        return span_member(text, "type").begin ? FORMAT_GEOJSON : FORMAT_JSON;
    if (span_begins(text, '[') || named == FORMAT_JSON)
        return FORMAT_JSON;
    const bool is_tsplib = begins_with_word(text, "DIMENSION") &&
                           (begins_with_word(text, "_SECTION") || begins_with_word(text, "EDGE_"));
    return is_tsplib ? FORMAT_TSPLIB : FORMAT_CSV;
}
