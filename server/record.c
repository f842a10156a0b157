#include "server/record.h"

#include "core/base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const ROUTE_NAMES[ROUTES] = {"solve", "batch", "health", "metrics", "other"};

static bool is_fit(const char *id) {
    size_t length = 0;
    while (isalnum((unsigned char)id[length]) || (id[length] && strchr("-_.:/+=@;", id[length])))
        length++;
    return length > 0 && length <= MAX_REQUEST_ID && !id[length];
}

void record_begin(struct record *record, enum route route, const char *given_id, uint64_t number) {
    *record = (struct record){.route = route, .began = clock_now()};
    if (given_id && is_fit(given_id))
        memcpy(record->id, given_id, strlen(given_id));
    else
        snprintf(record->id, sizeof record->id, "%016" PRIx64, number);
}
