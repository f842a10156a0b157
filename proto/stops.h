// The fields that give the stops: coordinates, locations or matrix, with metric and ids.
#pragma once

#include "proto/problem.h"

// Counts the stops in text that has not been parsed.
bool stops_within_limit(struct span text, int limit, struct error *error);

// Sets the problem's ids, and its instance as a round trip from stop 0. `root` was parsed from
// `text`, and loses its stops as they are read.
bool stops_read(struct problem *problem, json_t *root, struct span text,
                const struct budget *budget, struct arena *arena, struct error *error);

// Leaves `metric` as it is unless the field is given.
bool stops_read_metric(const json_t *root, bool *given, enum metric *metric, struct error *error);

// [x, y] or [lon, lat], in an array of at most `most` values.
bool stops_read_position(const json_t *pair, bool degrees, size_t most, struct point *point,
                         struct error *error);
