// Counts work, in steps of a few nanoseconds each. Phases are limited by this count, so that their
// results do not depend on the clock, and it tells when to look at the budget.
#pragma once

#include "core/base/budget.h"

#include <stdint.h>

// One to a thread.
struct meter {
    const struct budget *budget;
    int64_t work, next_look;
    bool spent;
};

// Adds work, and returns whether the budget is spent.
static inline bool meter_add(struct meter *meter, int64_t work) {
    meter->work += work;
    if (meter->work >= meter->next_look && !meter->spent) {
        meter->next_look = meter->work + 10000;
        meter->spent = budget_spent(meter->budget);
    }
    return meter->spent;
}
