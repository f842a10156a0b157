// Finds the edges that a good cycle is likely to want, and ranks them: neighbours, then an ascent.
#pragma once

#include "core/search/ring.h"
#include "core/search/symmetric/ranking.h"

enum survey { SURVEY_HASTY, SURVEY_QUICK, SURVEY_USUAL, SURVEY_THOROUGH };

// A stage that only prepares may take this much of the time, which leaves some to make use of it.
#define PREPARATION_SHARE 0.5

enum { NO_BOUND = -1 };

struct findings {
    int64_t bound;
    bool hurried; // there was too little time for the survey that was asked for
};

// Adds to the web, the edges of `best` too, and sets its prices. `bound` is from an earlier survey,
// or NO_BOUND. Fills in the ranking, unless the budget is spent or the web's arena fails.
struct findings survey_edges(struct web *web, enum survey survey, const struct ring *best,
                             int64_t bound, struct ranking *ranking);
