// Times the reading of a file and the writing of each reply, beside the parsing library alone.
//
// usage: format_bench FILE
// It prints lines of a name and CPU seconds.
#include "core/base/clock.h"
#include "core/base/file.h"
#include "proto/reply.h"

#include <csv.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct limits LIMITS = {INT_MAX, INT_MAX, INT_MAX};

struct trial {
    struct input input;
    struct problem problem;
    struct answer answer;
};

// The least of at least three runs.
static void report(const char *name, void (*work)(const struct trial *),
                   const struct trial *trial) {
    double least = INFINITY;
    const double first = clock_cpu();
    for (int run = 0; run < 3 || clock_cpu() < first + 0.05; run++) {
        const double began = clock_cpu();
        work(trial);
        least = fmin(least, clock_cpu() - began);
    }
    printf("%s %.9f\n", name, least);
}

// TSPLIB has no library, so there it is strtod() on each word.
static void parse_alone(const struct trial *trial) {
    const struct span text = trial->input.text;
    if (trial->input.format == FORMAT_CSV) {
        struct csv_parser parser;
        csv_init(&parser, 0);
        csv_parse(&parser, text.begin, span_size(text), NULL, NULL, NULL);
        csv_free(&parser);
    } else if (trial->input.format == FORMAT_TSPLIB) {
        for (char *at = (char *)text.begin; at < text.end; at++)
            (void)strtod(at, &at);
    } else {
        json_decref(json_loadb(text.begin, span_size(text), JSON_REJECT_DUPLICATES, NULL));
    }
}

static void read_problem(const struct trial *trial) {
    struct problem problem = {0};
    struct arena arena = {0};
    struct error error;
    problem_read(&problem, &trial->input, &LIMITS, NULL, &arena, &error);
    arena_free(&arena);
}

static void write_reply(const struct trial *trial) {
    struct buffer out = {0};
    reply_write(&out, &trial->problem, &trial->answer, &(struct report){.backend = "cpu"});
    buffer_free(&out);
}

static bool run(const char *path, struct arena *arena, struct error *error) {
    size_t size = 0;
    const char *text = file_read(path, INT_MAX, arena, &size, error);
    if (!text)
        return false;
    struct trial trial = {.input.text = {text, text + size}};
    trial.input.format = format_of_file(path, trial.input.text);
    if (!problem_read(&trial.problem, &trial.input, &LIMITS, NULL, arena, error))
        return false;
    const int n = trial.problem.request.instance.n;
    trial.answer.tour = ARENA_NEW(arena, int, n);
    if (!trial.answer.tour)
        return error_no_memory(error);
    for (int i = 0; i < n; i++)
        trial.answer.tour[i] = (int)(i * 7919L % n); // out of order, as a tour is

    report("library", parse_alone, &trial);
    report("read", read_problem, &trial);
    for (enum format format = 0; format < FORMATS; format++) {
        trial.problem.reply_format = format;
        if (format == FORMAT_SVG ? trial.problem.places != NULL
                                 : format != FORMAT_GEOJSON || trial.problem.on_globe)
            report(FORMAT_NAMES[format], write_reply, &trial);
    }
    return true;
}

int main(int count, char **arguments) {
    struct arena arena = {0};
    struct error error = {.message = "usage: format_bench FILE"};
    const bool ok = count == 2 && run(arguments[1], &arena, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return !ok;
}
