#include "core/formats/sheet.h"
#include "proto/features.h"
#include "proto/json_text.h"
#include "proto/writers.h"

#include <math.h>

struct writer {
    struct buffer *out;
    const struct problem *problem;
    struct added_names added;
    const char **keys; // [the sheet's width]: each as `"name":`, or NULL for a column left out
};

static void write_position(struct buffer *out, const char *before, struct point point) {
    buffer_text(out, before);
    buffer_text(out, "[");
    buffer_json_real(out, point.x);
    buffer_text(out, ",");
    buffer_json_real(out, point.y);
    buffer_text(out, "]");
}

// Writes a feature up to its added properties, as does the next.
static void begin_own_feature(struct writer *writer, const struct feature *feature) {
    struct buffer *out = writer->out;
    buffer_json_members(out, feature->text, (const char *const[]){"type", "properties", NULL});
    if (feature->position.begin) {
        buffer_text(out, "\"geometry\":{\"type\":\"Point\",\"coordinates\":");
        buffer_add(out, feature->position.begin, span_size(feature->position));
        buffer_text(out, "},");
    }
    buffer_text(out, "\"properties\":{");
    buffer_json_members(out, span_member(feature->text, "properties"),
                        (const char *const[]){writer->added.order, writer->added.leg, NULL});
}

static void begin_made_feature(struct writer *writer, int stop) {
    const struct problem *problem = writer->problem;
    const struct sheet *sheet = problem->sheet;
    struct buffer *out = writer->out;
    write_position(out, "\"geometry\":{\"type\":\"Point\",\"coordinates\":", problem->places[stop]);
    buffer_text(out, "},\"properties\":{");
    for (int column = 0; sheet && column < sheet->width; column++) {
        const char *cell = table_cell(&sheet->table, sheet->rows[stop], column);
        char room[24];
        if (!writer->keys[column] || (!*cell && !*sheet_column_name(sheet, column, &room)))
            continue;
        buffer_text(out, writer->keys[column]);
        buffer_json_string(out, cell);
        buffer_text(out, ",");
    }
    if (sheet)
        return;
    buffer_format(out, "\"stop\":%d,", stop);
    if (problem->ids && problem->ids[stop].begin) {
        buffer_text(out, "\"id\":");
        buffer_add(out, problem->ids[stop].begin, span_size(problem->ids[stop]));
        buffer_text(out, ",");
    }
}

static void write_feature(struct writer *writer, const int *tour, int i) {
    const struct problem *problem = writer->problem;
    struct buffer *out = writer->out;
    buffer_text(out, "{\"type\":\"Feature\",");
    if (problem->features)
        begin_own_feature(writer, &problem->features->stops[tour[i]]);
    else
        begin_made_feature(writer, tour[i]);
    buffer_json_string(out, writer->added.order);
    buffer_text(out, ":");
    buffer_unsigned(out, i + 1);
    buffer_text(out, ",");
    buffer_json_string(out, writer->added.leg);
    buffer_text(out, ":");
    const double leg = leg_length(&problem->request.instance, tour, i);
    buffer_text(out, isnan(leg) ? "null" : number_rounded(leg, LEG_DIGITS).text);
    buffer_text(out, "}},\n");
}

// A column whose name is blank or taken gets its number.
static bool make_keys(struct writer *writer, struct arena *arena) {
    const struct sheet *sheet = writer->problem->sheet;
    json_t *taken = json_object();
    writer->keys = ARENA_NEW(arena, const char *, sheet->width);
    bool ok = taken && writer->keys;
    for (int column = 0; ok && column < sheet->width; column++) {
        char room[24];
        const char *name = sheet_column_name(sheet, column, &room);
        if (is_added_name(&writer->added, name))
            continue;
        while (name && (!*name || json_object_get(taken, name)))
            name = arena_print(arena, "%s_%d", *name ? name : "column", column + 1);
        ok = name && json_object_set_new_nocheck(taken, name, json_null()) == 0;
        struct buffer key = {0};
        buffer_json_string(&key, ok ? name : "");
        buffer_text(&key, ":");
        writer->keys[column] = buffer_move(&key, arena);
        ok = ok && writer->keys[column];
    }
    json_decref(taken);
    return ok;
}

static bool crosses_meridian(const struct problem *problem, struct point from, struct point to) {
    return problem->on_globe && fabs(to.x - from.x) > 180;
}

// A leg over the 180th meridian ends one line and begins the next, as RFC 7946 asks.
static void write_line(struct buffer *out, const struct problem *problem, const int *tour) {
    const struct instance *instance = &problem->request.instance;
    const struct point *places = problem->places;
    const int n = instance->n, legs = instance->closed || n == 1 ? n : n - 1;
    bool cut = false;
    for (int i = 0; i < legs; i++)
        cut |= crosses_meridian(problem, places[tour[i]], places[tour[(i + 1) % n]]);
    buffer_format(out, "{\"type\":\"%sLineString\",\"coordinates\":", cut ? "Multi" : "");
    write_position(out, cut ? "[[" : "[", places[tour[0]]);
    for (int i = 0; i < legs; i++) {
        const struct point from = places[tour[i]], to = places[tour[(i + 1) % n]];
        if (crosses_meridian(problem, from, to)) {
            const double before = 180 - fabs(from.x), after = 180 - fabs(to.x);
            const double y =
                from.y + (before > 0 ? (to.y - from.y) * before / (before + after) : 0);
            write_position(out, ",", (struct point){copysign(180, from.x), y});
            write_position(out, "],[", (struct point){copysign(180, to.x), y});
        }
        write_position(out, ",", to);
    }
    buffer_text(out, cut ? "]]}" : "]}");
}

static void write_collection(struct writer *writer, const struct answer *answer) {
    const struct problem *problem = writer->problem;
    struct buffer *out = writer->out;
    buffer_text(out, "{\"type\":\"FeatureCollection\",");
    if (problem->features)
        buffer_json_members(out, problem->features->collection,
                            (const char *const[]){"type", "features", NULL});
    buffer_text(out, "\"features\":[\n");
    for (int i = 0; i < problem->request.instance.n; i++)
        write_feature(writer, answer->tour, i);
    buffer_text(out, "{\"type\":\"Feature\",\"properties\":{\"" ROUTE_PROPERTY "\":true");
    reply_write_lengths(out, &problem->request, answer);
    buffer_format(out, ",\"metric\":\"%s\"},\"geometry\":", problem->metric);
    write_line(out, problem, answer->tour);
    buffer_text(out, "}\n]}\n");
}

void reply_write_geojson(struct buffer *out, const struct problem *problem,
                         const struct answer *answer) {
    struct writer writer = {out, problem, added_names(problem), NULL};
    struct arena arena = {0};
    if (!problem->sheet || make_keys(&writer, &arena))
        write_collection(&writer, answer);
    else
        out->failed = true;
    arena_free(&arena);
}
