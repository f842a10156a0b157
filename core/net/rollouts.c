#include "core/net/rollouts.h"

#include "core/ops/ops.h"
#include "core/problem/projection.h"
#include "core/problem/tour.h"

#include <math.h>
#include <string.h>

struct rollouts *rollouts_new(const struct instance *instance, int views, int starts,
                              struct budget budget, struct arena *arena) {
    int n = instance->n;
    struct rollouts *rollouts = ARENA_NEW(arena, struct rollouts, 1);
    struct point *projected = ARENA_NEW(arena, struct point, n);
    float *upright = ARENA_NEW(arena, float, 2 * n);
    int *tours = ARENA_NEW(arena, int, views *n);
    if (!rollouts || !projected || !upright || !tours)
        return NULL;

    project_to_unit_square(instance, projected);
    for (int i = 0; i < n; i++) {
        // Adding 0 turns −0 into +0, which would otherwise flip an angle from π to −π.
        upright[2 * i] = (float)projected[i].x + 0.0F;
        upright[2 * i + 1] = (float)projected[i].y + 0.0F;
    }
    *rollouts = (struct rollouts){.instance = instance,
                                  .views = views,
                                  .starts = starts,
                                  .decoding = {.width = 1},
                                  .budget = budget,
                                  .upright = upright};
    for (int view = 0; view < views; view++)
        rollouts->results[view] =
            (struct view_result){.tour = tours + view * n, .length = INFINITY};
    return rollouts;
}

bool rollouts_plain(const struct rollouts *rollouts) {
    return rollouts->decoding.decode == DECODE_GREEDY && rollouts->decoding.polish == POLISH_NONE;
}

bool rollouts_wanted(const struct view_task *tasks, int count) {
    for (int i = 0; i < count; i++)
        if (!budget_spent(&tasks[i].rollouts->budget))
            return true;
    return false;
}

int rollouts_view_tours(const struct rollouts *rollouts) {
    return rollouts->starts * rollouts->decoding.width;
}

double rollouts_view_work(const struct rollouts *rollouts) {
    // The encoder's attention costs as much as 8 tours, and its products 6,500 units a city.
    double n = rollouts->instance->n;
    return (rollouts_view_tours(rollouts) + 8) * n * n + 6500 * n;
}

size_t rollouts_view_bytes(const struct rollouts *rollouts) {
    const struct decoding *decoding = &rollouts->decoding;
    const size_t n = rollouts->instance->n;
    const size_t beam = decoding->decode == DECODE_BEAM ? decoding->width * (18 * n + 1200) : 0;
    return 16384 * n + beam + (decoding->polish == POLISH_TWO_OPT ? sizeof(double) * n * n : 0);
}

void rollouts_view_points(const struct rollouts *rollouts, int view, float *points) {
    bool flip_first = view & 1, flip_second = view & 2, swap = view & 4;
    for (int i = 0; i < rollouts->instance->n; i++) {
        float first = rollouts->upright[2 * i + swap], second = rollouts->upright[2 * i + !swap];
        points[2 * i] = flip_first ? 1 - first : first;
        points[2 * i + 1] = flip_second ? 1 - second : second;
    }
}

// The network knows nothing of a set last stop, so that stop is moved to the start's cheaper side.
static void move_end_beside_start(const struct instance *instance, int *cycle) {
    int n = instance->n, start = instance->start, end = instance->end;
    struct instance unconstrained = *instance;
    unconstrained.end = NO_STOP;
    tour_orient(&unconstrained, cycle);
    for (int from = 0, to = 0; from < n; from++)
        if (cycle[from] != end)
            cycle[to++] = cycle[from];
    int next = cycle[1], previous = cycle[n - 2];
    if (instance_cost(instance, end, next) - instance_cost(instance, start, next) <
        instance_cost(instance, end, previous) - instance_cost(instance, start, previous)) {
        memmove(cycle + 2, cycle + 1, (n - 2) * sizeof *cycle);
        cycle[1] = end;
    } else {
        cycle[n - 1] = end;
    }
}

// What comes from a device is about to serve as indices.
static bool is_cycle(const int *cycle, int n) {
    bool seen[MAX_CITIES];
    memset(seen, 0, n);
    for (int i = 0; i < n; i++) {
        if (cycle[i] < 0 || cycle[i] >= n || seen[cycle[i]])
            return false;
        seen[cycle[i]] = true;
    }
    return true;
}

int rollouts_offer(struct rollouts *rollouts, int view, int32_t *cycles, int count,
                   struct two_opt *polisher) {
    const struct instance *instance = rollouts->instance;
    struct view_result *result = &rollouts->results[view];
    for (int i = 0; i < count; i++) {
        if (polisher && i > 0 && budget_spent(&rollouts->budget))
            return i;
        int *cycle = cycles + i * instance->n;
        if (!is_cycle(cycle, instance->n)) {
            error_set(&result->error, ERROR_INTERNAL, "a rollout gave something that is no tour");
            continue;
        }
        if (instance->end != NO_STOP)
            move_end_beside_start(instance, cycle);
        if (polisher)
            two_opt_improve(polisher, cycle);
        double length = tour_length(instance, cycle);
        if (length < result->length) {
            result->length = length;
            memcpy(result->tour, cycle, instance->n * sizeof *cycle);
            tour_orient(instance, result->tour);
        }
    }
    return count;
}

bool rollouts_check(const struct rollouts *rollouts, struct error *error) {
    for (int view = 0; view < rollouts->views; view++)
        if (!error_pass(error, &rollouts->results[view].error))
            return false;
    return true;
}

double rollouts_shortest(const struct rollouts *rollouts) {
    double shortest = INFINITY;
    for (int view = 0; view < rollouts->views; view++)
        shortest = fmin(shortest, rollouts->results[view].length);
    return shortest;
}
