// 2-opt for many tours of one instance: a round trip over a few thousand points at most, with no
// fixed legs. It belongs to one thread at a time.
#pragma once

#include "core/base/arena.h"
#include "core/base/budget.h"
#include "core/problem/instance.h"

struct two_opt;

// Measures every leg. NULL if the budget is spent first, or the arena fails.
struct two_opt *two_opt_new(const struct instance *instance, const struct budget *budget,
                            struct arena *arena);

// Reverses parts of the cycle until no reversal shortens it by more than rounding. A set last stop
// must be beside the start, and stays there.
void two_opt_improve(struct two_opt *t, int *cycle);
