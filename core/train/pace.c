#include "core/train/pace.h"

#include "core/base/clock.h"
#include "core/train/validation.h"

#include <math.h>
#include <string.h>

// The first step is left out, since it is the one that allocates and warms up. At a rate of 0
// the weights stay as they are.
static bool time_steps(struct trainer *trainer, double seconds, struct pace *pace,
                       struct error *error) {
    if (!trainer_learn(trainer, 0, 0, error))
        return false;
    int steps = 0;
    const double began = clock_now();
    trainer->corpus.label_seconds = 0;
    do {
        if (!trainer_learn(trainer, ++steps, 0, error))
            return false;
    } while (clock_now() - began < seconds);
    pace->labelling = trainer->corpus.label_seconds / steps;
    pace->step = (clock_now() - began) / steps - pace->labelling;
    return true;
}

bool pace_measure(struct trainer *trainer, double seconds, struct pace *pace, struct error *error) {
    if (!time_steps(trainer, seconds, pace, error))
        return false;
    for (int i = 0; i < 2; i++)
        memset(trainer->store.host.moments[i], 0, trainer->weights->value_count * sizeof(float));
    return store_upload(&trainer->store, error) &&
           validation_seconds(trainer, &pace->validation, error);
}

// Every instance is labelled in the first round. After that a user's need no more labels, and drawn
// ones in every `reuse`-th round.
static double run_seconds(const struct pace *pace, const struct corpus *corpus, int steps) {
    const struct recipe *recipe = corpus->recipe;
    const double round = (double)corpus->count / recipe->batch;
    const double life = recipe->data ? steps + 1.0 : round * recipe->reuse;
    const double labelled = floor(steps / life) * round + fmin(fmod(steps, life), round);
    return steps * pace->step + labelled * pace->labelling +
           validation_times(recipe, steps) * pace->validation;
}

int pace_steps(const struct pace *pace, const struct corpus *corpus, double seconds) {
    int steps = 0;
    for (int more = 1 << 30; more > 0; more /= 2)
        steps += run_seconds(pace, corpus, steps + more) <= seconds ? more : 0;
    return steps;
}
