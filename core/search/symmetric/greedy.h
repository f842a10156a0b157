// A first cycle from the greedy matching: edges are taken, cheapest first, unless they would give a
// node a third or close a loop.
#pragma once

#include "core/search/symmetric/ranking.h"

// The ranking must have the web's prices. The cycle has the graph's fixed edges, and is a poor one
// if the budget is spent. The web's arena shows a failure, after which there is no cycle.
void greedy_cycle(struct web *web, const struct ranking *ranking, int *cycle);
