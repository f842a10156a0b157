#include "proto/reply.h"

#include "core/formats/sheet.h"
#include "core/formats/tsplib.h"
#include "proto/features.h"
#include "proto/json_text.h"
#include "proto/writers.h"

const char *const PHASE_NAMES[PHASES] = {"queue", "rollout", "search", "total"};

static void write_tour(struct buffer *out, const int *tour, int n) {
    buffer_text(out, "{\"tour\":[");
    for (int i = 0; i < n; i++) {
        buffer_unsigned(out, tour[i]);
        buffer_text(out, i + 1 < n ? "," : "]");
    }
}

static void write_ids(struct buffer *out, const struct span *ids, const int *tour, int n) {
    buffer_text(out, ",\"ids\":[");
    for (int i = 0; i < n; i++) {
        struct span id = ids[tour[i]];
        if (id.begin)
            buffer_add(out, id.begin, span_size(id));
        else
            buffer_text(out, "null");
        buffer_text(out, i + 1 < n ? "," : "]");
    }
}

static void write_real(struct buffer *out, const char *name, double number) {
    buffer_format(out, ",\"%s\":", name);
    buffer_json_real(out, number);
}

void reply_write_lengths(struct buffer *out, const struct request *request,
                         const struct answer *answer) {
    write_real(out, "length", answer->length);
    if (request->initial_tour)
        write_real(out, "initial_length", answer->initial_length);
    if (request->bound) {
        double bound = answer->lower_bound;
        write_real(out, "lower_bound", bound);
        write_real(out, "gap_bound", answer->length == bound ? 0 : answer->length / bound - 1);
    }
}

// Integers print several times as fast as doubles.
static void write_timing(struct buffer *out, const double *seconds) {
    buffer_text(out, ",\"timing_ms\":{");
    for (int phase = 0; phase < PHASES; phase++) {
        long long microseconds = (long long)(1e6 * seconds[phase]);
        buffer_format(out, "\"%s\":%lld.%03lld%s", PHASE_NAMES[phase], microseconds / 1000,
                      microseconds % 1000, phase + 1 < PHASES ? "," : "}");
    }
}

static void write_work(struct buffer *out, const struct problem *problem,
                       const struct answer *answer, const struct report *report) {
    buffer_format(out, ",\"metric\":\"%s\",\"method\":\"%s\",\"backend\":\"%s\"", problem->metric,
                  METHOD_NAMES[answer->method], report->backend);
    if (answer->augmentations > 0) {
        buffer_format(out, ",\"rollouts\":{\"augmentations\":%d,\"starts\":%d",
                      answer->augmentations, answer->starts);
        if (answer->width > 0)
            buffer_format(out, ",\"width\":%d", answer->width);
        buffer_text(out, "}");
    }
    buffer_format(out, ",\"stopped\":\"%s\",\"batch_size\":%d",
                  answer->cut_short ? "time_limit" : "done", report->batch_size);
}

void reply_write_json(struct buffer *out, const struct problem *problem,
                      const struct answer *answer, const struct report *report) {
    const int n = problem->request.instance.n;
    write_tour(out, answer->tour, n);
    if (problem->ids)
        write_ids(out, problem->ids, answer->tour, n);
    reply_write_lengths(out, &problem->request, answer);
    write_work(out, problem, answer, report);
    write_timing(out, report->seconds);
    buffer_text(out, "}");
}

static void write_format(struct buffer *out, enum format format, const struct problem *problem,
                         const struct answer *answer, const struct report *report) {
    switch (format) {
    case FORMAT_CSV:
        reply_write_csv(out, problem, answer);
        break;
    case FORMAT_GEOJSON:
        reply_write_geojson(out, problem, answer);
        break;
    case FORMAT_TSPLIB:
        tsplib_write_tour(out, problem->tsplib_name ? problem->tsplib_name : "", answer->tour,
                          problem->request.instance.n, answer->length);
        break;
    case FORMAT_SVG:
        reply_write_svg(out, problem, answer, report);
        break;
    default:
        reply_write_json(out, problem, answer, report);
    }
}

// Adds a member to the object with which `out` ends.
static void add_files(struct buffer *out, const struct problem *problem,
                      const struct answer *answer, const struct report *report) {
    struct buffer file = {0};
    const char *comma = "";
    out->size--;
    buffer_text(out, ",\"files\":{");
    for (enum format format = 0; format < FORMATS && !out->failed; format++) {
        if (!problem->also[format])
            continue;
        file.size = 0;
        write_format(&file, format, problem, answer, report);
        buffer_add(&file, "", 1);
        out->failed |= file.failed;
        buffer_format(out, "%s\"%s\":", comma, FORMAT_NAMES[format]);
        buffer_json_string(out, file.failed ? "" : file.data);
        comma = ",";
    }
    buffer_text(out, "}}");
    buffer_free(&file);
}

void reply_write(struct buffer *out, const struct problem *problem, const struct answer *answer,
                 const struct report *report) {
    write_format(out, problem->reply_format, problem, answer, report);
    if (problem->has_files && !out->failed)
        add_files(out, problem, answer, report);
}

// What a format takes from the user's text, some of which it repeats for every stop.
static size_t copied_bytes(const struct problem *problem, enum format format, size_t text_size) {
    const size_t n = problem->request.instance.n;
    const struct sheet *sheet = problem->sheet;
    if (format == FORMAT_CSV && sheet)
        return text_size + n * sheet->width;
    if (format == FORMAT_GEOJSON && sheet)
        return text_size + n * sheet->header_bytes;
    if (format == FORMAT_GEOJSON && problem->features)
        return text_size + problem->features->repeated;
    size_t bytes = 0;
    for (size_t stop = 0; problem->ids && stop < n; stop++)
        bytes += span_size(problem->ids[stop]);
    return bytes;
}

size_t reply_memory(const struct problem *problem, size_t text_size) {
    static const size_t stop_bytes[FORMATS] = {[FORMAT_JSON] = 8,
                                               [FORMAT_CSV] = 96,
                                               [FORMAT_GEOJSON] = 288,
                                               [FORMAT_TSPLIB] = 8,
                                               [FORMAT_SVG] = 80};
    size_t bytes = 0;
    for (enum format format = 0; format < FORMATS; format++) {
        // A buffer is copied as it grows. A file is also held by itself and by jansson.
        const size_t copies =
            (format == problem->reply_format ? 2 : 0) + (problem->also[format] ? 4 : 0);
        if (copies > 0)
            bytes += copies * (problem->request.instance.n * stop_bytes[format] +
                               copied_bytes(problem, format, text_size));
    }
    return bytes;
}
