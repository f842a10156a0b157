#include "core/formats/svg.h"
#include "proto/writers.h"

#include <stdio.h>

static const char *const *make_labels(const struct problem *problem, struct arena *arena) {
    const int n = problem->request.instance.n;
    const char **labels =
        problem->ids && n <= MAX_LABELLED_STOPS ? ARENA_NEW(arena, const char *, n) : NULL;
    for (int stop = 0; labels && stop < n; stop++) {
        struct buffer label = {0};
        if (!problem->ids[stop].begin)
            continue;
        id_write_text(&label, problem->ids[stop]);
        labels[stop] = buffer_move(&label, arena);
    }
    return labels;
}

static const char *make_caption(const struct problem *problem, double length, struct arena *arena) {
    const int n = problem->request.instance.n;
    const char *stops = n == 1 ? "stop" : "stops";
    if (problem->request.instance.metric != METRIC_GREAT_CIRCLE)
        return arena_print(arena, "%d %s, length %.9g", n, stops, length);
    return length < 1000 ? arena_print(arena, "%d %s, %.0f m", n, stops, length)
                         : arena_print(arena, "%d %s, %.1f km", n, stops, length / 1000);
}

void reply_write_svg(struct buffer *out, const struct problem *problem, const struct answer *answer,
                     const struct report *report) {
    const struct instance *instance = &problem->request.instance;
    struct arena arena = {0};
    struct buffer reply = {0};
    reply_write_json(&reply, problem, answer, report);
    struct drawing drawing = {
        .places = instance_of_points(problem->places, instance->n,
                                     problem->on_globe ? METRIC_GREAT_CIRCLE : METRIC_EUCLIDEAN),
        .tour = answer->tour,
        .labels = make_labels(problem, &arena),
        .caption = make_caption(problem, answer->length, &arena),
        .reply = buffer_move(&reply, &arena)};
    drawing.places.closed = instance->closed;
    if (drawing.reply && !arena.failed)
        svg_write_tour(out, &drawing);
    else
        out->failed = true;
    arena_free(&arena);
}
