#include "proto/files.h"

#include "core/formats/sheet.h"
#include "core/formats/tsplib.h"
#include "proto/features.h"
#include "proto/json_text.h"
#include "proto/records.h"
#include "proto/stops.h"
#include "proto/value.h"

// A mark is given by its name, or as itself.
static bool read_mark(const struct input *input, const char *setting, const char *const *names,
                      const char *marks, char *mark, struct error *error) {
    const char *text = input_setting(input, setting);
    if (!text)
        return true;
    const char *itself = strlen(text) == 1 ? strchr(marks, *text) : NULL;
    int choice = itself ? (int)(itself - marks) : 0;
    json_t *value = json_string(text);
    const bool ok = itself || value_choice(value, setting, names, &choice, error);
    json_decref(value);
    *mark = ok ? marks[choice] : *mark;
    return ok;
}

static bool read_options(const struct input *input, const json_t *fields, struct arena *arena,
                         struct table_options *options, struct error *error) {
    static const char *const delimiters[] = {"comma", "semicolon", "tab", "pipe", "space", NULL};
    static const char *const decimals[] = {"point", "comma", NULL};
    *options = (struct table_options){.id = input_setting(input, "id"),
                                      .encoding = input_setting(input, "encoding"),
                                      .dashes = input->by_flags ? "--" : ""};
    for (enum role role = 0; role < ROLES; role++)
        options->columns[role] = input_setting(input, ROLE_NAMES[role]);
    if (!options->encoding && span_size(input->charset) > 0)
        options->encoding =
            arena_print(arena, "%.*s", (int)span_size(input->charset), input->charset.begin);
    return (!arena->failed || error_no_memory(error)) &&
           stops_read_metric(fields, &options->has_metric, &options->metric, error) &&
           read_mark(input, "delimiter", delimiters, ",;\t| ", &options->delimiter, error) &&
           read_mark(input, "decimal", decimals, ".,", &options->decimal, error);
}

// Gives the problem the ids that `write` puts into one text.
static bool make_ids(struct problem *problem,
                     void (*write)(struct buffer *out, const struct problem *problem, int stop),
                     struct arena *arena, struct error *error) {
    const int n = problem->request.instance.n;
    struct span *ids = ARENA_NEW(arena, struct span, n);
    struct buffer out = {0};
    for (int stop = 0; stop < n; stop++) {
        write(&out, problem, stop);
        buffer_add(&out, "", 1);
    }
    const char *text = buffer_move(&out, arena);
    if (!ids || !text)
        return error_no_memory(error);
    for (int stop = 0; stop < n; text += span_size(ids[stop++]) + 1)
        ids[stop] = *text ? span_of(text) : (struct span){0};
    problem->ids = ids;
    return true;
}

static void write_cell_id(struct buffer *out, const struct problem *problem, int stop) {
    const struct sheet *sheet = problem->sheet;
    const char *cell = table_cell(&sheet->table, sheet->rows[stop], sheet->columns.id);
    if (!cell_is_blank(cell))
        buffer_json_string(out, cell);
}

static void write_node_id(struct buffer *out, const struct problem *problem, int stop) {
    (void)problem;
    buffer_unsigned(out, stop + 1);
}

// JSON's own numbers have decimal points.
static bool read_records(struct span text, struct table_options options,
                         const struct reading *reading, struct sheet *sheet, struct error *error) {
    options.decimal = options.decimal ? options.decimal : '.';
    sheet->dialect.delimiter = ',';
    return records_read(span_trim(text), reading, &sheet->table, error) &&
           sheet_find_stops(sheet, &options, reading, error);
}

static bool read_sheet(struct problem *problem, struct span text, enum source source,
                       const struct table_options *options, const struct reading *reading,
                       struct error *error) {
    struct sheet *sheet = ARENA_NEW(reading->arena, struct sheet, 1);
    if (!sheet)
        return error_no_memory(error);
    if (source == SOURCE_CSV
            ? !sheet_read(text.begin, span_size(text), options, reading, sheet, error)
            : !read_records(text, *options, reading, sheet, error))
        return false;
    problem->sheet = sheet;
    problem->request.instance = sheet->instance;
    return sheet->columns.id == NO_COLUMN ||
           make_ids(problem, write_cell_id, reading->arena, error);
}

static bool read_tsplib(struct problem *problem, struct span text, const struct reading *reading,
                        struct error *error) {
    struct tsplib file;
    if (!tsplib_read(text.begin, span_size(text), reading, &file, error))
        return false;
    problem->request.instance = file.instance;
    problem->metric = file.metric;
    problem->places = file.places;
    problem->on_globe = strcmp(file.metric, metric_name(METRIC_GEO)) == 0;
    problem->tsplib_name = file.name;
    return make_ids(problem, write_node_id, reading->arena, error);
}

// Explains an error that may have come of `curl -d`. Returns false.
static bool suggest_line_ends(struct span text, struct error *error) {
    const size_t size = span_size(text);
    if ((error->kind == ERROR_INVALID || error->kind == ERROR_LIMIT) && size > 0 &&
        !memchr(text.begin, '\n', size) && !memchr(text.begin, '\r', size))
        error_prefix(error, "the file is one line (curl -d drops line ends: use --data-binary)");
    return false;
}

bool files_read(struct problem *problem, const struct input *input, enum source source,
                const json_t *fields, const struct reading *reading, struct error *error) {
    struct table_options options;
    if (!read_options(input, fields, reading->arena, &options, error))
        return false;
    struct span text = input->text.begin ? input->text : span_of("");
    if (options.encoding && source != SOURCE_CSV) {
        size_t size = span_size(text);
        text.begin =
            text_decode(text.begin, &size, options.encoding, options.dashes, reading->arena, error);
        if (!text.begin)
            return false;
        text.end = text.begin + size;
    }
    if (source == SOURCE_GEOJSON)
        return features_read(problem, span_trim(text), &options, reading, error);
    if (source == SOURCE_TSPLIB ? read_tsplib(problem, text, reading, error)
                                : read_sheet(problem, text, source, &options, reading, error))
        return true;
    return source != SOURCE_RECORDS && !input->by_flags && suggest_line_ends(text, error);
}
