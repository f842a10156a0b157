#include "tests/fuzz/replies.h"

#include "core/base/macros.h"
#include "core/formats/sheet.h"
#include "core/formats/tsplib.h"
#include "tests/fuzz/check.h"
#include "tests/fuzz/exchange.h"

#include <expat.h>

struct reply {
    const struct input *input;
    struct problem problem;
    const struct answer *answer;
    struct buffer text;
    struct arena *arena;
};

json_t *replies_parse(const struct buffer *text) {
    json_error_t cause;
    json_t *root =
        json_loadb(text->data, text->size,
                   JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &cause);
    if (!json_is_object(root))
        check_failed(__FILE__, __LINE__, cause.text);
    return root;
}

static void check_json(const struct reply *reply) {
    const int n = reply->problem.request.instance.n;
    json_t *root = replies_parse(&reply->text);
    const json_t *tour = json_object_get(root, "tour"), *ids = json_object_get(root, "ids");
    REQUIRE((int)json_array_size(tour) == n);
    REQUIRE((int)json_array_size(ids) == (reply->problem.ids ? n : 0));
    REQUIRE(json_real_value(json_object_get(root, "length")) == reply->answer->length);
    for (int i = 0; i < n; i++)
        REQUIRE(json_real_value(json_array_get(tour, i)) == reply->answer->tour[i]);
    json_decref(root);
}

static void check_same_stops(const struct reply *reply, const struct setting *settings, int count) {
    const struct problem *problem = &reply->problem;
    const struct input input = {.format = problem->reply_format,
                                .text = {reply->text.data, reply->text.data + reply->text.size},
                                .settings = settings,
                                .setting_count = count};
    struct problem again = {0};
    struct error error;
    REQUIRE_OK(problem_read(&again, &input, &FUZZ_LIMITS, NULL, reply->arena, &error), &error);
    REQUIRE(again.request.instance.n == problem->request.instance.n);
    REQUIRE(again.on_globe == problem->on_globe);
    for (int i = 0; i < again.request.instance.n; i++) {
        const struct point place = problem->places[reply->answer->tour[i]];
        REQUIRE(again.places[i].x == place.x && again.places[i].y == place.y);
    }
}

static struct setting metric_of(const struct problem *problem) {
    return (struct setting){"metric", problem->on_globe ? "great_circle" : "euclidean"};
}

// A table is read again as its user would: with the same words on how it is written. Columns that
// had to be named may have moved or been renamed, so such a table is left out.
static void check_csv(const struct reply *reply) {
    static const char *const kept[] = {"metric", "delimiter", "decimal"};
    static const char *const columns[] = {"lat", "lon", "x", "y"};
    struct setting settings[COUNT(kept)];
    int count = 0;
    for (int i = 0; i < COUNT(columns); i++)
        if (input_setting(reply->input, columns[i]))
            return;
    for (int i = 0; reply->problem.sheet && i < COUNT(kept); i++)
        if (input_setting(reply->input, kept[i]))
            settings[count++] = (struct setting){kept[i], input_setting(reply->input, kept[i])};
    if (!reply->problem.sheet)
        settings[count++] = metric_of(&reply->problem);
    if (reply->problem.places)
        check_same_stops(reply, settings, count);
}

static void check_geojson(const struct reply *reply) {
    const struct setting metric = metric_of(&reply->problem);
    json_decref(replies_parse(&reply->text));
    check_same_stops(reply, &metric, 1);
}

static void check_tsplib(const struct reply *reply) {
    const int n = reply->problem.request.instance.n;
    struct error error;
    const int *tour = tsplib_read_tour(reply->text.data, reply->text.size, n, reply->arena, &error);
    REQUIRE_OK(tour, &error);
    REQUIRE(memcmp(tour, reply->answer->tour, n * sizeof *tour) == 0);
}

// No id may turn into markup, and no coordinate into a word.
static void count_circles(void *circles, const char *name, const char **attributes) {
    static const char *const names[] = {"svg", "title", "metadata", "rect",
                                        "g",   "path",  "text",     "circle"};
    int kind = 0;
    while (kind < COUNT(names) && strcmp(name, names[kind]) != 0)
        kind++;
    REQUIRE(kind < COUNT(names));
    *(int *)circles += strcmp(name, "circle") == 0;
    for (; *attributes; attributes += 2)
        REQUIRE(!strstr(attributes[1], "nan") && !strstr(attributes[1], "inf"));
}

static void check_svg(const struct reply *reply) {
    int circles = 0;
    XML_Parser parser = XML_ParserCreate("UTF-8");
    XML_SetUserData(parser, &circles);
    XML_SetStartElementHandler(parser, count_circles);
    REQUIRE(XML_Parse(parser, reply->text.data, (int)reply->text.size, true) == XML_STATUS_OK);
    REQUIRE(circles == reply->problem.request.instance.n + 1); // the start is marked by a second
    XML_ParserFree(parser);
}

void replies_check(const struct input *input, const struct answer *answer, struct arena *arena) {
    static void (*const checks[FORMATS])(const struct reply *) = {[FORMAT_JSON] = check_json,
                                                                  [FORMAT_CSV] = check_csv,
                                                                  [FORMAT_GEOJSON] = check_geojson,
                                                                  [FORMAT_TSPLIB] = check_tsplib,
                                                                  [FORMAT_SVG] = check_svg};
    for (enum format format = 0; format < FORMATS; format++) {
        struct input asking = *input;
        asking.reply_format = format;
        struct reply reply = {.input = input, .answer = answer, .arena = arena};
        struct error error;
        if (!problem_read(&reply.problem, &asking, &FUZZ_LIMITS, NULL, arena, &error)) {
            REQUIRE_OK(format == FORMAT_GEOJSON || format == FORMAT_SVG ||
                           (format != FORMAT_JSON && input_setting(input, "also")),
                       &error);
            continue;
        }
        reply_write(&reply.text, &reply.problem, answer, &(struct report){.backend = "cpu"});
        REQUIRE(!reply.text.failed);
        checks[format](&reply);
        buffer_free(&reply.text);
    }
}
