// The search for symmetric costs.
#pragma once

#include "core/search/hunt.h"

void symmetric_stages(struct hunt *hunt);
