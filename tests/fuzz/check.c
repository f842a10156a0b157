#include "tests/fuzz/check.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_failed(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

void check_refusal(const struct error *error) {
    REQUIRE_OK(error->kind == ERROR_INVALID || error->kind == ERROR_LIMIT, error);
    REQUIRE(error->message[0] && memchr(error->message, 0, sizeof error->message));
    json_t *utf8 = json_string(error->message);
    REQUIRE_OK(utf8 && !strpbrk(error->message, "\n\r\x1b"), error);
    json_decref(utf8);
    REQUIRE(!error->pointer[0] || error->pointer[0] == '/');
}

static bool is_stop(const struct instance *instance, int stop) {
    return stop >= 0 && stop < instance->n;
}

static void check_ends(const struct instance *instance) {
    REQUIRE(is_stop(instance, instance->start) ||
            (instance->start == NO_STOP && !instance->closed));
    REQUIRE(instance->end == NO_STOP ||
            (is_stop(instance, instance->end) && instance->end != instance->start));
    for (int i = 0; i < instance->fixed_count; i++) {
        const struct leg leg = instance->fixed[i];
        REQUIRE(is_stop(instance, leg.from) && is_stop(instance, leg.to) && leg.from != leg.to);
    }
}

void check_instance(const struct instance *instance, int max_stops) {
    const int n = instance->n;
    REQUIRE(n >= 1 && n <= max_stops);
    check_ends(instance);
    for (int i = 0; i < n && instance->metric != METRIC_MATRIX; i++) {
        const struct point p = instance->points[i];
        REQUIRE(fabs(p.x) <= MAX_MAGNITUDE && fabs(p.y) <= MAX_MAGNITUDE);
        REQUIRE(instance->metric != METRIC_GREAT_CIRCLE || fabs(p.y) <= 90);
        const double cost = instance_cost(instance, i, (i + 1) % n);
        REQUIRE(cost >= 0 && isfinite(cost));
    }
    for (int cell = 0; instance->metric == METRIC_MATRIX && cell < n * n; cell++) {
        const double cost = instance_cost(instance, cell / n, cell % n);
        REQUIRE(cost >= 0 && (cost <= MAX_MAGNITUDE || cost == INFINITY));
    }
}

void check_permutation(const int *tour, int n) {
    bool seen[n];
    memset(seen, 0, sizeof seen);
    for (int i = 0; i < n; i++) {
        REQUIRE(tour[i] >= 0 && tour[i] < n && !seen[tour[i]]);
        seen[tour[i]] = true;
    }
}
