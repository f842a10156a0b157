#include "core/train/validation.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "core/net/net.h"
#include "core/problem/tour.h"

#include <math.h>

// A validation costs about as much as training on 250 views, so this keeps it to 4% of a run.
enum { VIEWS_PER_VALIDATION = 6000, FEWEST_VALIDATIONS = 2 };

// Rollouts from every city grow with n³, and training with n². So past this size there are fewer
// starts, down to one group of SIMD lanes.
enum { ALL_STARTS_CITIES = 100, STARTS_MULTIPLE = 16 };

static struct rollouts *rollouts_of(const struct labelled *item, struct arena *arena) {
    const int n = item->instance.n;
    const int starts = howmany(ALL_STARTS_CITIES * ALL_STARTS_CITIES * ALL_STARTS_CITIES, n * n);
    return rollouts_new(&item->instance, MAX_VIEWS, MIN(roundup(starts, STARTS_MULTIPLE), n),
                        budget_share(NULL, 1), arena);
}

struct verdict {
    double gap;     // the sum, as a share
    double seconds; // for all the instances, had the rest gone at the same pace
};

// Rolls out the first `count` instances.
static bool judge(const struct trainer *trainer, int count, struct verdict *verdict,
                  struct error *error) {
    const struct corpus *corpus = &trainer->corpus;
    struct arena arena = {0};
    const double opening = clock_now();
    struct net *net = net_open(trainer->weights, trainer->device, error);
    const double began = clock_now();
    double done = 0, all = 0;
    bool ok = net;
    *verdict = (struct verdict){0};
    for (int i = 0; ok && i < corpus->validation_count; i++) {
        const struct labelled *item = &corpus->validation[i];
        struct rollouts *rollouts = rollouts_of(item, &arena);
        ok = rollouts || error_no_memory(error);
        all += rollouts ? rollouts_view_work(rollouts) : 0;
        if (!rollouts || i >= count)
            continue;
        net_roll_out_all(net, trainer->pool, rollouts);
        ok = rollouts_check(rollouts, error);
        const double reference = tour_length(&item->instance, item->label);
        const double gap = reference > 0 ? rollouts_shortest(rollouts) / reference - 1 : 0;
        verdict->gap += fabs(gap) > 1e-12 ? gap : 0; // one tour, summed in two orders
        done = all;
    }
    if (ok)
        verdict->seconds = began - opening + (clock_now() - began) * all / done;
    net_close(net);
    arena_free(&arena);
    return ok;
}

bool validation_gap(const struct trainer *trainer, float *gap, struct error *error) {
    const int count = trainer->corpus.validation_count;
    struct verdict verdict;
    const bool ok = judge(trainer, count, &verdict, error);
    *gap = (float)(100 * verdict.gap / count);
    return ok;
}

bool validation_seconds(const struct trainer *trainer, double *seconds, struct error *error) {
    struct verdict verdict;
    const bool ok = judge(trainer, 1, &verdict, error);
    *seconds = verdict.seconds;
    return ok;
}

int validation_times(const struct recipe *recipe, int steps) {
    const int64_t times = (int64_t)steps * recipe_views(recipe) / VIEWS_PER_VALIDATION;
    return (int)MIN(MIN(MAX(times, FEWEST_VALIDATIONS), MAX_CURVE_POINTS), steps);
}
