// An answer in the format that its problem asked for.
#pragma once

#include "core/base/buffer.h"
#include "proto/problem.h"

enum phase { PHASE_QUEUE, PHASE_ROLLOUT, PHASE_SEARCH, PHASE_TOTAL, PHASES };

extern const char *const PHASE_NAMES[PHASES];

// How an answer came about.
struct report {
    const char *backend;
    int batch_size;
    double seconds[PHASES];
};

// JSON has no line end after it, and the other formats have.
void reply_write(struct buffer *out, const struct problem *problem, const struct answer *answer,
                 const struct report *report);

// About how many bytes reply_write() needs, for a problem that was read from so long a text.
size_t reply_memory(const struct problem *problem, size_t text_size);
