#include "proto/reply.h"

#include "core/formats/tsplib.h"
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

void reply_write(struct buffer *out, const struct problem *problem, const struct answer *answer,
                 const struct report *report) {
    switch (problem->reply_format) {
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
