#include "tests/fuzz/exchange.h"

#include "core/problem/tour.h"
#include "proto/failure.h"
#include "tests/fuzz/check.h"
#include "tests/fuzz/replies.h"

#include <math.h>

enum { MAX_SETTINGS = 8, QUICK_STOPS = 8, SLOW_SHARE = 8 };

// In an allocation of its own, so that AddressSanitizer sees where it ends.
static struct span isolate(const char *begin, const char *end, struct arena *arena) {
    char *copy = ARENA_NEW(arena, char, end - begin);
    return (struct span){copy, mempcpy(copy, begin, end - begin)};
}

struct input exchange_input(const uint8_t *data, size_t size, enum format format,
                            struct arena *arena) {
    struct setting *settings = ARENA_NEW(arena, struct setting, MAX_SETTINGS);
    struct input input = {.format = format, .settings = settings};
    const char *at = (const char *)data, *end = at + size, *path = NULL;
    for (const char *next; (next = memchr(at, '\n', end - at)) && *at && strchr("?@>!", *at);
         at = next + 1) {
        char *line = arena_print(arena, "%.*s", (int)(next - at - 1), at + 1);
        if (*at == '@') {
            input.format = format_of_content_type(line);
            input.charset = format_charset(line);
        } else if (*at == '>') {
            input.reply_format = format_of_accept(line);
        } else if (*at == '!') {
            path = line;
        } else if (input.setting_count < MAX_SETTINGS) {
            const char *name = strsep(&line, "=");
            settings[input.setting_count++] = (struct setting){name, line};
        }
    }
    const char *tour = memchr(at, '\f', end - at);
    input.text = isolate(at, tour ? tour : end, arena);
    input.initial_tour = tour ? isolate(tour + 1, end, arena) : (struct span){0};
    input.by_flags = path;
    input.format = path ? format_of_file(path, input.text) : input.format;
    REQUIRE(input.format < FORMATS && input.reply_format < FORMATS);
    return input;
}

void exchange_check_failure(const struct error *error) {
    if (error->kind != ERROR_INFEASIBLE)
        check_refusal(error);
    struct buffer out = {0};
    failure_write(&out, failure_of(error->kind), error->message, error->pointer);
    json_decref(replies_parse(&out));
    buffer_free(&out);
}

static bool solve_and_reply(const struct input *input, const struct problem *problem,
                            struct arena *arena, struct error *error) {
    const struct instance *instance = &problem->request.instance;
    check_instance(instance, FUZZ_LIMITS.stops);
    if (instance->n > QUICK_STOPS && span_size(input->text) % SLOW_SHARE != 0)
        return true;
    struct request request = problem->request;
    request.method = METHOD_SEARCH;
    request.effort = EFFORT_FAST;
    struct job job = {.request = &request, .budget = {.deadline = INFINITY}, .arena = arena};
    if (!solve(&(struct solver){0}, &job, error))
        return false;
    const struct answer *answer = &job.answer;
    check_permutation(answer->tour, instance->n);
    REQUIRE(isfinite(answer->length) && answer->length == tour_length(instance, answer->tour));
    REQUIRE(!request.bound || (answer->lower_bound >= 0 && answer->lower_bound <= answer->length));
    replies_check(input, answer, arena);
    return true;
}

void exchange_check(const struct input *input, struct arena *arena) {
    const double seconds = problem_time_limit(input, &FUZZ_LIMITS);
    REQUIRE(seconds > 0 && 1000 * seconds <= FUZZ_LIMITS.time_limit_ms);
    struct problem problem = {0};
    struct error error = {0};
    if (problem_read(&problem, input, &FUZZ_LIMITS, NULL, arena, &error) &&
        solve_and_reply(input, &problem, arena, &error))
        return;
    problem_name_stop(&problem, &error);
    exchange_check_failure(&error);
}

int exchange_run(const uint8_t *data, size_t size, enum format format) {
    struct arena arena = {0};
    const struct input input = exchange_input(data, size, format, &arena);
    exchange_check(&input, &arena);
    arena_free(&arena);
    return 0;
}
