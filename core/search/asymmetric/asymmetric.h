// The search for asymmetric costs: a matrix, without fixed edges.
#pragma once

#include "core/search/hunt.h"

void asymmetric_stages(struct hunt *hunt);
