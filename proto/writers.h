// The writer of each format that reply_write() chooses among, and what they share.
#pragma once

#include "proto/reply.h"

void reply_write_json(struct buffer *out, const struct problem *problem,
                      const struct answer *answer, const struct report *report);
void reply_write_csv(struct buffer *out, const struct problem *problem,
                     const struct answer *answer);
void reply_write_geojson(struct buffer *out, const struct problem *problem,
                         const struct answer *answer);
void reply_write_svg(struct buffer *out, const struct problem *problem, const struct answer *answer,
                     const struct report *report);

// JSON members, each with a comma before it: the length, and those that the request asked for.
void reply_write_lengths(struct buffer *out, const struct request *request,
                         const struct answer *answer);

// What a reply adds to each row or feature: its place in the tour from 1, and the leg to the next.
struct added_names {
    const char *order, *leg;
};

enum { LEG_DIGITS = 12 };

#define ORDER_NAME "tour_order"
#define LEG_NAME "leg_length"

// Stops that have both are an earlier reply, and theirs are replaced. One alone is the user's own.
struct added_names added_names(const struct problem *problem);
bool is_added_name(const struct added_names *added, const char *name);

// From the stop at place `i` of the tour to the next, or NAN at the end of a path.
double leg_length(const struct instance *instance, const int *tour, int i);

// An id as plain text, with a NUL after it.
void id_write_text(struct buffer *out, struct span id);
