// Errors as clients get them: the problem details of RFC 9457.
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

enum failure {
    FAILURE_NONE,
    FAILURE_INVALID,
    FAILURE_UNAUTHORIZED,
    FAILURE_CROSS_ORIGIN,
    FAILURE_NOT_FOUND,
    FAILURE_METHOD,
    FAILURE_NOT_ACCEPTABLE,
    FAILURE_LIMIT,
    FAILURE_MEDIA_TYPE,
    FAILURE_INFEASIBLE,
    FAILURE_INTERNAL,
    FAILURE_DEVICE,
    FAILURE_MEMORY,
    FAILURE_TIME,
    FAILURE_QUEUE_FULL,
    FAILURE_MEMORY_FULL,
    FAILURE_CONNECTIONS_FULL,
    FAILURE_STOPPING,
    FAILURES
};

enum failure failure_of(enum error_kind kind);

// 200 and "ok" for FAILURE_NONE. Clients rely on the codes, which must never change.
int failure_status(enum failure failure);
const char *failure_code(enum failure failure);

// The details of FAILURE_MEMORY, which take no memory to write.
extern const char FAILURE_MEMORY_TEXT[];

// An empty `pointer` is left out.
void failure_write(struct buffer *out, enum failure failure, const char *detail,
                   const char *pointer);
