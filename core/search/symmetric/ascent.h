// The Held-Karp ascent: prices that make the cheapest 1-tree as near to a cycle as they can.
#pragma once

#include "core/search/symmetric/web.h"

// Sets the web's prices, and returns the bound that they prove. Each round takes `steps` on the
// web's own edges, and then adds those of the complete graph that the new prices have made cheap.
// Steps are in proportion to the edges round a node, or to `least_scale` if that is more.
// It follows web_add_neighbours() at prices of 0. The web's arena shows a failure.
int64_t ascend_prices(struct web *web, int rounds, int steps, double least_scale);

// A few such steps alone. They prove nothing, but are soon repaid by a better ranking. The web's
// edges must span it.
void nudge_prices(struct web *web, int steps);
