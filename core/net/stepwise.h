// The decoders that go a step at a time, on the unfused ops of any back end.
#pragma once

#include "core/net/pass.h"

// Takes all the pack's tours to their ends, in pass->tours.order, unless the budget is spent first.
// The tasks, which are those of the pack, are views of one instance.
bool stepwise_decode(struct pass *pass, const struct decoder *decoder,
                     const struct view_task *tasks, bool *finished, struct error *error);
