// Finds the edges that a good cycle is likely to want, and ranks them: neighbours, then an ascent.
#pragma once

#include "core/search/hunt.h"
#include "core/search/symmetric/ranking.h"

enum survey {
    SURVEY_BY_COST,
    SURVEY_GLANCE,
    SURVEY_HASTY,
    SURVEY_QUICK,
    SURVEY_USUAL,
    SURVEY_THOROUGH
};

// A stage that only prepares may take this much of the time, which leaves some to make use of it.
#define PREPARATION_SHARE 0.5

// Adds to the web, the best cycle's edges too, sets its prices, and raises the hunt's bound. Fills
// in the ranking, unless the hunt is over. With too little time for that survey, it makes a lesser
// one.
void survey_edges(struct hunt *hunt, struct web *web, enum survey survey, struct ranking *ranking);
