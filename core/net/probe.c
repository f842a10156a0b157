#include "core/net/probe.h"

#include "core/base/random.h"
#include "core/net/network.h"
#include "core/problem/tour.h"

#include <math.h>
#include <string.h>

static bool record(struct pass *pass, const struct view_task *task, int steps, struct probe *probe,
                   struct error *error) {
    const struct ops *ops = pass->ops;
    const struct architecture a = pass->model->architecture;
    const size_t n = pass->pack.rows;

    encoder_begin(pass);
    ops->download(pass->stream, probe->neighbours, pass->neighbourhood.index,
                  n * NEIGHBOURS * sizeof(int32_t));
    ops->download(pass->stream, probe->features, pass->neighbourhood.features,
                  n * NEIGHBOURS * NEIGHBOUR_FEATURES * sizeof(float));
    for (int layer = 0; layer < a.layers; layer++) {
        encoder_layer(pass, layer);
        ops->download(pass->stream, probe->layers + layer * n * a.dim,
                      pass->layers[layer].output.data, n * a.dim * sizeof(float));
    }

    const struct decoder decoder = decoder_begin(pass);
    ops->begin_tours(pass->stream, &pass->pack, 1, &pass->tours);
    for (int step = 0; step < steps; step++) {
        decoder_step(pass, &decoder);
        ops->download(pass->stream, probe->probabilities + step * n * n, pass->scores,
                      n * n * sizeof(float));
    }
    decoder_roll_out(pass, &decoder, NULL);
    ops->download(pass->stream, probe->tours, pass->tours.order, n * n * sizeof(int32_t));
    if (probe->shortest)
        pass_fetch_shortest(pass, task);
    if (!pass_finish(pass, error))
        return false;
    if (probe->shortest)
        memcpy(probe->shortest, pass->order, n * sizeof(int32_t));
    for (size_t i = 0; i < steps * n * n; i++)
        probe->probabilities[i] = expf(probe->probabilities[i]);
    return true;
}

bool probe_view(const struct model *model, const struct instance *instance, int view, int steps,
                struct arena *arena, struct probe *probe, struct error *error) {
    const struct architecture a = model->architecture;
    const int n = instance->n;
    struct view_task task = {rollouts_new(instance, MAX_VIEWS, n, (struct budget){0}, arena), view};
    *probe = (struct probe){
        .neighbours = ARENA_NEW(arena, int32_t, n * NEIGHBOURS),
        .features = ARENA_NEW(arena, float, n *NEIGHBOURS *NEIGHBOUR_FEATURES),
        .layers = ARENA_NEW(arena, float, a.layers *n *a.dim),
        .probabilities = ARENA_NEW(arena, float, steps *n *n),
        .tours = ARENA_NEW(arena, int32_t, n * n),
        .shortest = model->device->ops->shortest ? ARENA_NEW(arena, int32_t, n) : NULL,
    };
    if (arena->failed)
        return error_no_memory(error);
    struct pass *pass = pass_open(model, false, error);
    bool ok = pass && pass_load(pass, &task, 1, error) && record(pass, &task, steps, probe, error);
    pass_close(pass);
    return ok;
}

static bool check_tours(const struct rollouts *rollouts, const int32_t *tours,
                        struct error *error) {
    struct instance from_start = *rollouts->instance;
    from_start.end = NO_STOP;
    for (from_start.start = 0; from_start.start < rollouts->starts; from_start.start++)
        if (!tour_check(&from_start, tours + from_start.start * from_start.n, error))
            return error_prefix(error, "a tour of its rollout is wrong");
    return true;
}

static bool follow(struct pass *pass, const int32_t *tours, struct arena *arena, double *regret,
                   struct error *error) {
    const struct ops *ops = pass->ops;
    const int n = pass->pack.rows, cells = pass->pack.cells;
    uint8_t *visited = ARENA_NEW(arena, uint8_t, cells);
    float *scores = ARENA_NEW(arena, float, cells);
    if (arena->failed)
        return error_no_memory(error);
    encoder_run(pass);
    const struct decoder decoder = decoder_begin(pass);
    ops->begin_tours(pass->stream, &pass->pack, 1, &pass->tours);
    for (int step = 1; step < n; step++) {
        for (int cell = 0; cell < cells; cell += n)
            visited[cell + tours[cell + step - 1]] = 1;
        ops->upload(pass->stream, pass->tours.order, tours, cells * sizeof *tours);
        ops->upload(pass->stream, pass->tours.visited, visited, cells);
        decoder_step(pass, &decoder);
        ops->download(pass->stream, scores, pass->scores, cells * sizeof *scores);
        if (!pass_finish(pass, error))
            return false;
        for (int cell = 0; cell < cells; cell += n)
            for (int city = 0; city < n; city++)
                *regret = fmax(*regret, scores[cell + city] - scores[cell + tours[cell + step]]);
    }
    return true;
}

bool probe_regret(const struct model *model, struct view_task task, const int32_t *tours,
                  double *regret, struct error *error) {
    *regret = 0;
    struct arena arena = {0};
    struct pass *pass = pass_open(model, false, error);
    bool ok = pass && check_tours(task.rollouts, tours, error) &&
              pass_load(pass, &task, 1, error) && follow(pass, tours, &arena, regret, error);
    pass_close(pass);
    arena_free(&arena);
    return ok;
}

double relative_difference(const float *actual, const float *expected, size_t count) {
    double difference = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        double apart = (double)actual[i] - expected[i];
        difference += apart * apart;
        size += (double)expected[i] * expected[i];
    }
    return difference == 0 ? 0 : sqrt(difference / size);
}

// More cities than a city has neighbours, and more than a warp has lanes.
enum { CHECK_CITIES = 37, CHECK_VIEW = 5 };

struct tolerances {
    double embeddings, probabilities, regret;
};

// Trained weights, with TF32 that is cut and not rounded, come to a fifth of the looser ones.
static const struct tolerances EXACT = {1e-3, 1e-3, 1e-2}, REDUCED = {4e-2, 0.1, 0.4};

static bool agree(const char *what, double difference, double tolerance, struct error *error) {
    return difference <= tolerance ||
           error_set(error, ERROR_DEVICE,
                     "its %s differ from the CPU's by %.2g, and %.2g is allowed", what, difference,
                     tolerance);
}

static bool check_shortest(const struct instance *instance, const struct probe *probe,
                           struct error *error) {
    const int n = instance->n;
    double shortest = INFINITY, picked = INFINITY;
    for (const int32_t *tour = probe->tours; tour < probe->tours + n * n; tour += n) {
        shortest = fmin(shortest, tour_length(instance, tour));
        if (memcmp(tour, probe->shortest, n * sizeof *tour) == 0)
            picked = tour_length(instance, tour);
    }
    return agree("shortest tours", picked / shortest - 1, 1e-12, error);
}

static bool compare(const struct model *model, const struct model *cpu,
                    const struct instance *instance, struct arena *arena, struct error *error) {
    const struct tolerances allowed = model->device->reduced ? REDUCED : EXACT;
    const size_t n = instance->n;
    const size_t floats = n * cpu->architecture.layers * cpu->architecture.dim;
    const struct view_task task = {
        rollouts_new(instance, MAX_VIEWS, instance->n, (struct budget){0}, arena), CHECK_VIEW};
    struct probe actual, expected;
    double regret = 0;
    return probe_view(model, instance, CHECK_VIEW, 1, arena, &actual, error) &&
           probe_view(cpu, instance, CHECK_VIEW, 1, arena, &expected, error) &&
           agree("embeddings", relative_difference(actual.layers, expected.layers, floats),
                 allowed.embeddings, error) &&
           agree("probabilities",
                 relative_difference(actual.probabilities, expected.probabilities, n * n),
                 allowed.probabilities, error) &&
           probe_regret(cpu, task, actual.tours, &regret, error) &&
           agree("choices of the next city", regret, allowed.regret, error) &&
           (!actual.shortest || check_shortest(instance, &actual, error));
}

bool probe_compare(const struct weights *weights, struct device *device, struct device *cpu,
                   struct error *error) {
    struct point points[CHECK_CITIES];
    struct random random = random_stream(0, 0);
    for (int i = 0; i < CHECK_CITIES; i++) {
        points[i].x = random_unit(&random);
        points[i].y = random_unit(&random);
    }
    const struct instance instance = instance_of_points(points, CHECK_CITIES, METRIC_EUCLIDEAN);

    struct arena arena = {0};
    struct model model = {0}, cpu_model = {0};
    bool ok = model_open(&model, weights, device, error) &&
              model_open(&cpu_model, weights, cpu, error) &&
              compare(&model, &cpu_model, &instance, &arena, error);
    model_close(&cpu_model);
    model_close(&model);
    arena_free(&arena);
    return ok;
}
