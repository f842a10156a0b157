// Times the rollouts on uniform instances: by default greedy, ×8 and from every city.
#include "core/base/clock.h"
#include "core/base/macros.h"
#include "core/net/net.h"
#include "core/net/weights.h"
#include "core/ops/cpu/cpu.h"
#include "core/problem/distributions.h"
#include "tests/bench/timings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: rollout_bench [-n CITIES] [-c COUNT] [-t THREADS] [-l LEVEL] [-w WEIGHTS]\n"
    "                     [-v VIEWS] [-s STARTS] [-S SAMPLES | -B BEAM] [-p]\n"
    "-p polishes with 2-opt.\n"
    "LEVEL is 0 for SSE2 or NEON, 1 for AVX2 and 2 for AVX-512; the default is the best.\n"
    "Prints the median CPU and wall seconds of an instance, and the mean length.\n";

enum { MAX_COUNT = 1000 };

struct bench {
    int cities, count, threads, level, views, starts;
    struct decoding decoding;
    const char *weights;
    struct net *net;
    struct pool *pool;
    double cpu[MAX_COUNT], wall[MAX_COUNT], length;
};

static bool time_instance(struct bench *bench, int index, struct arena *arena,
                          struct error *error) {
    struct random random = random_stream(0, index);
    struct instance instance;
    if (!distribution_draw(DISTRIBUTION_UNIFORM, bench->cities, &random, arena, &instance, error))
        return false;
    double cpu = clock_cpu(), wall = clock_now();
    struct rollouts *rollouts = rollouts_new(
        &instance, bench->views, MIN(bench->starts, instance.n), budget_share(NULL, 1), arena);
    if (!rollouts)
        return error_no_memory(error);
    rollouts->decoding = bench->decoding;
    net_roll_out_all(bench->net, bench->pool, rollouts);
    bench->cpu[index] = clock_cpu() - cpu;
    bench->wall[index] = clock_now() - wall;
    bench->length += rollouts_shortest(rollouts) / bench->count;
    return rollouts_check(rollouts, error);
}

static bool run(struct bench *bench, struct error *error) {
    struct arena arena = {0};
    const struct weights *weights = weights_load(bench->weights, &arena, error);
    struct device *device = weights ? cpu_open(bench->level, error) : NULL;
    bench->net = device ? net_open(weights, device, error) : NULL;
    bench->pool = bench->net ? pool_open(bench->threads, error) : NULL;
    bool ok = bench->pool;
    for (int i = 0; ok && i < bench->count; i++)
        ok = time_instance(bench, i, &arena, error);
    if (ok)
        printf("%s cpu %.5f wall %.5f length %.5f\n", device->name,
               quantile(bench->cpu, bench->count, 0.5), quantile(bench->wall, bench->count, 0.5),
               bench->length);
    pool_close(bench->pool);
    net_close(bench->net);
    if (device)
        device->ops->close(device);
    arena_free(&arena);
    return ok;
}

static int number(int least, int most) {
    char *rest = NULL;
    long value = strtol(optarg, &rest, 10);
    if (*rest || value < least || value > most) {
        fprintf(stderr, "rollout_bench: %s is not from %d to %d\n", optarg, least, most);
        exit(2);
    }
    return (int)value;
}

int main(int argc, char **argv) {
    struct bench bench = {.cities = 100,
                          .count = 9,
                          .threads = 1,
                          .level = cpu_best_level(),
                          .views = MAX_VIEWS,
                          .starts = MAX_CITIES,
                          .decoding.width = 1};
    for (int option = 0; (option = getopt(argc, argv, "n:c:t:l:w:v:s:S:B:p")) != -1;) {
        if (option == 'n')
            bench.cities = number(2, MAX_CITIES);
        else if (option == 'c')
            bench.count = number(1, MAX_COUNT);
        else if (option == 't')
            bench.threads = number(1, 1024);
        else if (option == 'l')
            bench.level = number(0, cpu_best_level());
        else if (option == 'w')
            bench.weights = optarg;
        else if (option == 'v')
            bench.views = number(1, MAX_VIEWS);
        else if (option == 's')
            bench.starts = number(1, MAX_CITIES);
        else if (option == 'S' || option == 'B')
            bench.decoding = (struct decoding){option == 'S' ? DECODE_SAMPLE : DECODE_BEAM,
                                               number(1, MAX_WIDTH), bench.decoding.polish, 0};
        else if (option == 'p')
            bench.decoding.polish = POLISH_TWO_OPT;
        else
            return fputs(USAGE, stderr), 2;
    }
    struct error error;
    if (run(&bench, &error))
        return 0;
    fprintf(stderr, "rollout_bench: %s\n", error.message);
    return 1;
}
