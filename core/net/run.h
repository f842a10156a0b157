// Takes one pack of views through the network, and leaves their tours in their results.
#pragma once

#include "core/net/pass.h"

// Views that are not rollouts_plain() share a pack only with those of their own instance. Running
// out of time is no failure: it leaves the results incomplete.
bool run_pack(struct pass *pass, const struct view_task *tasks, int count, struct error *error);
