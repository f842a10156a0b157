// The input is five digits that choose a tiny architecture, and then edits to its file (draft.h).
#include "core/net/net.h"
#include "core/net/weights.h"
#include "core/ops/cpu/cpu.h"
#include "tests/fuzz/check.h"
#include "tests/fuzz/draft.h"

#include <math.h>

enum { DIGITS = 5, STOPS = 6 };

static struct architecture architecture_of(const uint8_t digits[DIGITS]) {
    const int features = digits[2] % 4;
    return (struct architecture){.dim = HEAD_DIM,
                                 .layers = 1 + digits[0] % 2,
                                 .hidden = 4 * (1 + digits[1] % 4),
                                 .feature_dim = features,
                                 .local_dim = features ? LOCAL_HEAD_DIM : 0,
                                 .distance_bias = digits[3] % 2,
                                 .fixed_graph = digits[4] % 2};
}

static const char *edited_model(const uint8_t *data, size_t *size, struct arena *arena) {
    char **lines = draft_lines(data, *size, arena);
    struct weights *weights = weights_new(architecture_of(data), arena);
    weights_initialise(weights, 1);
    const char *sound = weights_bytes(weights, NULL, 0, arena, size, &(struct error){0});
    struct draft draft = draft_of(sound, *size, arena);
    for (; *lines; lines++)
        draft_edit(&draft, *lines);
    return draft_bytes(&draft, size);
}

static void check_reads_back(const struct weights *weights, struct arena *arena) {
    struct error error;
    struct safetensors file;
    size_t size = 0;
    const char *bytes = weights_bytes(weights, NULL, 0, arena, &size, &error);
    REQUIRE_OK(bytes && safetensors_parse(bytes, size, arena, &file, &error), &error);
    const struct weights *again = weights_from(&file, arena, &error);
    REQUIRE_OK(again, &error);
    REQUIRE(weights_fingerprint(again) == weights_fingerprint(weights));
}

// Finite weights can still overflow within the network, and a tour must come out all the same.
static void check_gives_a_tour(const struct weights *weights, struct arena *arena) {
    static const struct point points[STOPS] = {{0, 0}, {4, 1}, {2, 5}, {2, 5}, {7, 3}, {1, 2}};
    const struct instance instance = instance_of_points(points, STOPS, METRIC_EUCLIDEAN);
    struct error error;
    struct device *device = cpu_open(weights_fingerprint(weights) % (cpu_best_level() + 1), &error);
    struct net *net = net_open(weights, device, &error);
    REQUIRE_OK(net, &error);
    struct rollouts *rollouts = rollouts_new(&instance, 1, STOPS, budget_share(NULL, 1), arena);
    net_roll_out_all(net, NULL, rollouts);
    REQUIRE_OK(rollouts_check(rollouts, &error), &error);
    check_permutation(rollouts->results[0].tour, STOPS);
    net_close(net);
    device->ops->close(device);
}

static bool read_weights(const char *bytes, size_t size, struct arena *arena, struct error *error) {
    struct safetensors file;
    if (!safetensors_parse(bytes, size, arena, &file, error))
        return false;
    const struct weights *weights = weights_from(&file, arena, error);
    if (!weights)
        return false;
    for (size_t i = 0; i < weights->value_count; i++)
        REQUIRE(isfinite(weights->values[i]));
    check_reads_back(weights, arena);
    check_gives_a_tour(weights, arena);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error = {0};
    const char *bytes = size >= DIGITS ? edited_model(data, &size, &arena) : NULL;
    if (bytes && !read_weights(bytes, size, &arena, &error))
        check_refusal(&error);
    arena_free(&arena);
    return 0;
}
