// tour bench: loads a running daemon, and reports its throughput and latency.
#include "core/base/macros.h"
#include "tools/tour/command.h"
#include "tools/tour/files.h"
#include "tools/tour/load.h"
#include "tools/tour/task.h"

#include <math.h>
#include <signal.h>
#include <string.h>

// A task gives this many different bodies, or fewer if they would take more bytes.
enum { BODIES_OF_A_TASK = 64, BYTES_OF_A_TASK = 16 << 20 };

static const double PERCENTILES[] = {50, 90, 99, 99.9, 100};

struct bench {
    struct target target;
    struct load load;
    const char *api_key_file;
    int timeout_ms;
    bool csv;
    struct buffer bodies; // of struct body
};

#define AT(field) offsetof(struct bench, field)

static const struct flag FLAGS[] = {
    {"url", "URL", "http://127.0.0.1:8080", FLAG_TEXT, AT(target.url), 0, 0, "The daemon"},
    {"connections", "N", "16", FLAG_INTEGER, AT(load.connections), 1, MAX_CONNECTIONS,
     "The most requests on their way at once"},
    {"rate", "X", NULL, FLAG_REAL, AT(load.rate), 1e-3, 1e7,
     "Send so many requests a second, however slow the replies"},
    {"seconds", "X", "10", FLAG_REAL, AT(load.seconds), 1e-3, 86400, "For how long"},
    {"requests", "N", NULL, FLAG_INTEGER, AT(load.requests), 1, INT_MAX, "Stop after so many"},
    {"timeout-ms", "N", "60000", FLAG_INTEGER, AT(timeout_ms), 1, INT_MAX,
     "Give up on a request this long after it was due"},
    {"api-key-file", "FILE", NULL, FLAG_TEXT, AT(api_key_file), 0, 0,
     "Send the key in this file, as Authorization: Bearer"},
    {"csv", "", NULL, FLAG_SWITCH, AT(csv), 0, 0, "Print a header and one row of CSV"},
};

static bool add_task(struct bench *bench, const struct task_set *task, struct arena *arena,
                     struct error *error) {
    bool ok = true;
    for (size_t i = 0, bytes = 0; ok && i < BODIES_OF_A_TASK && bytes < BYTES_OF_A_TASK; i++) {
        struct arena scratch = {0};
        struct buffer json = {0};
        struct set_entry entry;
        ok = task_draw(task, 0, (int)i, &scratch, &entry, error);
        if (ok)
            instance_write_json(&json, &entry.instance);
        char *text = ok && !json.failed ? ARENA_NEW(arena, char, json.size) : NULL;
        if (text) {
            const struct body body = {{memcpy(text, json.data, json.size), text + json.size},
                                      FORMAT_JSON};
            buffer_add(&bench->bodies, (const char *)&body, sizeof body);
        }
        ok = ok && (text || error_no_memory(error));
        bytes += json.size;
        buffer_free(&json);
        arena_free(&scratch);
    }
    return ok;
}

static bool add_operand(struct bench *bench, const char *word, struct arena *arena,
                        struct error *error) {
    if (is_task(word) && !file_exists(word)) {
        struct task_set tasks[MAX_TASKS];
        const int count = tasks_parse(word, tasks, error);
        for (int i = 0; i < count; i++)
            if (!add_task(bench, &tasks[i], arena, error))
                return false;
        return count > 0;
    }
    struct body body;
    if (!input_load(word, arena, &body.text, error))
        return false;
    body.format = format_of_file(word, body.text);
    buffer_add(&bench->bodies, (const char *)&body, sizeof body);
    return true;
}

static bool read_key(struct bench *bench, struct arena *arena, struct error *error) {
    struct span key;
    if (!input_load(bench->api_key_file, arena, &key, error))
        return false;
    key = span_trim(key);
    bench->target.api_key = arena_print(arena, "%.*s", (int)span_size(key), key.begin);
    if (!bench->target.api_key)
        return error_no_memory(error);
    return (span_size(key) > 0 && strcspn(bench->target.api_key, "\r\n") == span_size(key)) ||
           error_set(error, ERROR_INVALID, "%s must hold a key on one line", bench->api_key_file);
}

static bool prepare(struct bench *bench, struct call *call, struct error *error) {
    if (!flags_read(&call->flags, bench, error) ||
        (bench->api_key_file && !read_key(bench, &call->arena, error)))
        return false;
    const char *url = bench->target.url;
    if (strstr(url, "://") && strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
        return error_set(error, ERROR_INVALID, "--url must begin with http:// or https://");
    for (int i = 0; i < MAX(call->operand_count, 1); i++)
        if (!add_operand(bench, call->operand_count ? call->operands[i] : "uniform:100",
                         &call->arena, error))
            return false;
    bench->target.settings = call->settings;
    bench->target.setting_count = call->setting_count;
    bench->load.timeout = bench->timeout_ms / 1e3;
    bench->load.bodies = (const struct body *)bench->bodies.data;
    bench->load.body_count = (int)(bench->bodies.size / sizeof(struct body));
    return !bench->bodies.failed || error_no_memory(error);
}

// One request that is not counted: it warms the daemon, and shows a mistake before any load.
static bool try_once(const struct bench *bench, struct error *error) {
    struct connection *connection = connection_open(bench->load.client, error);
    struct span reply;
    const int status = connection ? connection_post(connection, bench->load.bodies,
                                                    bench->load.timeout, &reply, error)
                                  : 0;
    const bool ok = status == 200 || status >= 500;
    if (status > 0 && !ok) {
        json_t *detail = span_value(span_member(span_trim(reply), "detail"));
        error_set(error, ERROR_INVALID, "status %d: %s", status,
                  json_is_string(detail) ? json_string_value(detail) : "is that a tourd?");
        json_decref(detail);
    }
    connection_close(connection);
    return ok || error_prefix(error, "%s", bench->target.url);
}

// The latency that this share of the tours did not exceed, in milliseconds.
static double percentile(const struct tally *tally, double percent) {
    const double *sorted = (const double *)tally->latencies.data;
    const long rank = lround(ceil(percent * (double)tally->statuses[200] / 100 - 1e-9));
    return 1e3 * sorted[rank - 1];
}

static void print_statuses(const struct tally *tally, const char *format, const char *between) {
    for (int status = 1, printed = 0; status < STATUSES; status++) {
        if (tally->statuses[status] > 0) {
            fputs(printed++ ? between : "", stdout);
            printf(format, status, tally->statuses[status]);
        }
    }
}

static void print_csv(const struct load *load, const struct tally *tally) {
    printf("connections,rate,seconds,requests,tours_per_second,p50_ms,p90_ms,p99_ms,p99.9_ms,"
           "max_ms,cut_short,no_reply,statuses\n%d,%g,%.3f,%ld,%.1f,",
           load->connections, load->rate, tally->seconds, tally->requests,
           (double)tally->statuses[200] / tally->seconds);
    for (int i = 0; i < COUNT(PERCENTILES); i++) {
        if (tally->statuses[200] > 0)
            printf("%.3f", percentile(tally, PERCENTILES[i]));
        putchar(',');
    }
    printf("%ld,%ld,", tally->cut_short, tally->statuses[0]);
    print_statuses(tally, "%d=%ld", " ");
    putchar('\n');
}

static void print_text(const struct load *load, const struct tally *tally) {
    printf("Requests    %ld in %.2f s, on %d connection%s", tally->requests, tally->seconds,
           load->connections, load->connections > 1 ? "s" : "");
    if (load->rate > 0)
        printf(", due at %g a second", load->rate);
    printf("\nThroughput  %.1f tours a second\n", (double)tally->statuses[200] / tally->seconds);
    for (int i = 0; tally->statuses[200] > 0 && i < COUNT(PERCENTILES); i++)
        printf("%-11s %9.3f ms  %g%%\n", i ? "" : "Latency", percentile(tally, PERCENTILES[i]),
               PERCENTILES[i]);
    print_statuses(tally, "Status %d  %ld\n", "");
    if (tally->cut_short > 0)
        printf("Cut short   %ld, by their time limit\n", tally->cut_short);
    if (tally->statuses[0] > 0)
        printf("No reply    %ld (%s)\n", tally->statuses[0], tally->failure.message);
}

static bool report(const struct bench *bench, const struct tally *tally, struct error *error) {
    const long requests = tally->requests;
    (bench->csv ? print_csv : print_text)(&bench->load, tally);
    fflush(stdout);
    return requests == tally->statuses[200] ||
           error_set(error, ERROR_SYSTEM, "%ld of %ld requests got no tour",
                     requests - tally->statuses[200], requests);
}

static bool run_bench(struct call *call, struct error *error) {
    struct bench bench = {.load.requests = INT_MAX};
    struct tally tally = {0};
    struct client *client =
        prepare(&bench, call, error) ? client_open(&bench.target, &call->arena, error) : NULL;
    bench.load.client = client;
    signal(SIGPIPE, SIG_IGN);
    const bool ok = client && try_once(&bench, error) && load_run(&bench.load, &tally, error) &&
                    report(&bench, &tally, error);
    if (client)
        client_close(client);
    buffer_free(&tally.latencies);
    buffer_free(&bench.bodies);
    return ok;
}

const struct command BENCH = {
    "bench",
    "Load a running tourd, and report throughput and latency",
    "Usage: tour bench [OPTION]... [FILE|TASK]...\n"
    "Posts requests to a running tourd, and reports throughput, latency and statuses.\n"
    "The files, and instances of tasks as tour generate draws them, take turns as the\n"
    "body. The default is uniform:100.\n",
    "Without --rate each connection sends as soon as it has its last reply, which\n"
    "finds the most that the daemon can do. With it, requests are due at fixed times,\n"
    "and a latency counts from then, so that a wait for a free connection is part of\n"
    "it. Latencies are those of status 200. Any other outcome gives exit status 1.\n"
    "\nExamples:\n"
    "  tour bench --method search --effort fast uniform:200\n"
    "  tour bench --url http://127.0.0.1:9000 --rate 50 --seconds 30 stops.csv\n",
    FLAGS,
    COUNT(FLAGS),
    OPTIONS_METHOD | OPTIONS_PROBLEM,
    run_bench,
};
