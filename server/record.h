// What is noted of a request, for the log and the metrics.
#pragma once

#include "proto/failure.h"

#include <stdint.h>

enum route { ROUTE_SOLVE, ROUTE_BATCH, ROUTE_HEALTH, ROUTE_METRICS, ROUTE_OTHER, ROUTES };

extern const char *const ROUTE_NAMES[ROUTES];

enum { MAX_REQUEST_ID = 128 };

struct record {
    char id[MAX_REQUEST_ID + 1]; // it needs no escaping, in JSON or in a header
    enum route route;
    double began; // on clock_now()
    bool replied; // or else the client had gone, or was too slow
    enum failure failure;
    size_t bytes_in, bytes_out;
    int stops, problems; // of a lone problem and of a batch, once they are known
    const char *method;  // that solved a lone problem, or NULL
    bool cut_short;
};

// Takes the client's id, which may be NULL, if that is fit to be passed on. Otherwise it makes one
// from `number`.
void record_begin(struct record *record, enum route route, const char *given_id, uint64_t number);
