#include "tools/tour/task.h"

#include "core/base/macros.h"
#include "proto/json_text.h"
#include "tools/tour/command.h"

#include <string.h>

enum { MIN_STOPS = 3, MAX_POINTS = 10000000, MAX_MATRIX = 20000 };

// Distributions from `first` to `last`, each at these sizes.
static const struct part {
    const char *benchmark;
    enum distribution first, last;
    int sizes[7];
} PARTS[] = {
    {"gl-pomo", DISTRIBUTION_UNIFORM, DISTRIBUTION_ROTATION, {100, 150, 200, 300}},
    {"ml4co-bench", DISTRIBUTION_UNIFORM, DISTRIBUTION_UNIFORM, {50, 100, 200, 500, 1000, 10000}},
    {"ml4co-bench", DISTRIBUTION_CLUSTER10, DISTRIBUTION_CLUSTER10, {50, 100, 200, 500}},
    {"ml4co-bench", DISTRIBUTION_GAUSSIAN, DISTRIBUTION_GAUSSIAN, {50, 100, 200, 500}},
    {"ml4co-bench", DISTRIBUTION_ATSP, DISTRIBUTION_ATSP_HCP, {50, 100, 200, 500}},
    {"ml4co-bench", DISTRIBUTION_ATSP_SAT, DISTRIBUTION_ATSP_SAT, {54, 102, 200, 507}},
};

static struct task_set task_of(enum distribution distribution, int n) {
    struct task_set task = {distribution, n, ""};
    snprintf(task.name, sizeof task.name, "%s-%d", distribution_name(distribution), n);
    return task;
}

static int benchmark_tasks(const char *name, struct task_set *tasks) {
    int count = 0;
    for (const struct part *part = PARTS; part < PARTS + COUNT(PARTS); part++)
        for (enum distribution d = part->first; d <= part->last; d++)
            for (const int *n = part->sizes; *n && strcmp(name, part->benchmark) == 0; n++)
                tasks[count++] = task_of(d, *n);
    return count;
}

bool is_task(const char *word) {
    struct task_set tasks[MAX_TASKS];
    return benchmark_tasks(word, tasks) > 0 || (strchr(word, ':') && !strchr(word, '/'));
}

int tasks_parse(const char *word, struct task_set tasks[MAX_TASKS], struct error *error) {
    const char *colon = strchr(word, ':');
    if (!colon) {
        const int count = benchmark_tasks(word, tasks);
        if (count == 0)
            error_set(error, ERROR_INVALID,
                      "\"%s\" is no task, such as uniform:100, gl-pomo or ml4co-bench", word);
        return count;
    }
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(colon - word), word);
    enum distribution distribution = 0;
    int n = 0;
    if (!distribution_parse(name, &distribution, error))
        return 0;
    const struct flag size = {.type = FLAG_INTEGER,
                              .low = MIN_STOPS,
                              .high =
                                  distribution_is_matrix(distribution) ? MAX_MATRIX : MAX_POINTS};
    if (!flag_read(&size, colon + 1, "the number of stops", &n, error))
        return error_prefix(error, "%s", word);
    tasks[0] = task_of(distribution, n);
    return 1;
}

bool task_draw(const struct task_set *task, int seed, int index, struct arena *arena,
               struct set_entry *entry, struct error *error) {
    const uint64_t kind = random_mix((uint64_t)task->distribution << 32 | task->n);
    struct random random = random_stream(kind + seed, index);
    return distribution_draw_hidden(task->distribution, task->n, &random, arena, &entry->instance,
                                    &entry->tour, error);
}

bool referee_label(const struct referee *referee, struct engine *engine, struct arena *arena,
                   struct set_entry *entry, struct error *error) {
    if (entry->tour || strcmp(referee->effort, "none") == 0)
        return engine_may_go_on(error);
    // With the seed of a request that it judges, it would begin by repeating that very search.
    const struct setting settings[] = {
        {"method", "search"}, {"effort", referee->effort}, {"seed", "2147483647"}};
    struct request request;
    struct outcome outcome;
    if (!settings_to_request(settings, COUNT(settings), &request, &(double){0}, error))
        return false;
    request.instance = entry->instance;
    if (!engine_solve(engine, &request, referee->limit_ms / 1e3, arena, &outcome, error))
        return false;
    entry->tour = outcome.answer.tour;
    return engine_may_go_on(error);
}

void instance_write_json(struct buffer *out, const struct instance *instance) {
    const bool matrix = instance->metric == METRIC_MATRIX;
    buffer_text(out, matrix ? "{\"matrix\":[" : "{\"coordinates\":[");
    for (int i = 0; i < instance->n; i++) {
        for (int j = 0; j < (matrix ? instance->n : 2); j++) {
            buffer_text(out, j ? "," : "[");
            buffer_json_real(out, matrix ? instance_cost(instance, i, j)
                                  : j    ? instance->points[i].y
                                         : instance->points[i].x);
        }
        buffer_text(out, i + 1 < instance->n ? "]," : "]]}");
    }
}
