// A population of cycles with symmetric costs, bred by edge assembly.
#pragma once

#include "core/search/crew.h"
#include "core/search/symmetric/trials.h"

// Breeds new cycles until they have converged, and merges the shortest into `best`. `shops` has one
// for each of the crew. Returns false if memory runs out.
bool breed_symmetric(const struct crew *crew, struct workshop *shops, const struct ranking *ranking,
                     int size, uint64_t seed, struct ring *best);
