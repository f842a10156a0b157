#include "proto/failure.h"

#include "proto/json_text.h"

// With no `type`, the RFC asks that the title be the status's own phrase.
static const struct {
    int status;
    const char *title, *code;
} KINDS[FAILURES] = {
    [FAILURE_NONE] = {200, "OK", "ok"},
    [FAILURE_INVALID] = {400, "Bad Request", "invalid_request"},
    [FAILURE_UNAUTHORIZED] = {401, "Unauthorized", "unauthorized"},
    [FAILURE_CROSS_ORIGIN] = {403, "Forbidden", "cross_origin"},
    [FAILURE_NOT_FOUND] = {404, "Not Found", "not_found"},
    [FAILURE_METHOD] = {405, "Method Not Allowed", "method_not_allowed"},
    [FAILURE_NOT_ACCEPTABLE] = {406, "Not Acceptable", "not_acceptable"},
    [FAILURE_LIMIT] = {413, "Content Too Large", "limit_exceeded"},
    [FAILURE_MEDIA_TYPE] = {415, "Unsupported Media Type", "unsupported_media_type"},
    [FAILURE_INFEASIBLE] = {422, "Unprocessable Content", "infeasible"},
    [FAILURE_INTERNAL] = {500, "Internal Server Error", "internal_error"},
    [FAILURE_DEVICE] = {503, "Service Unavailable", "device_failed"},
    [FAILURE_MEMORY] = {503, "Service Unavailable", "out_of_memory"},
    [FAILURE_TIME] = {503, "Service Unavailable", "time_limit"},
    [FAILURE_QUEUE_FULL] = {503, "Service Unavailable", "queue_full"},
    [FAILURE_MEMORY_FULL] = {503, "Service Unavailable", "memory_full"},
    [FAILURE_CONNECTIONS_FULL] = {503, "Service Unavailable", "connections_full"},
    [FAILURE_STOPPING] = {503, "Service Unavailable", "stopping"},
};

const char FAILURE_MEMORY_TEXT[] = "{\"status\":503,\"title\":\"Service Unavailable\","
                                   "\"code\":\"out_of_memory\",\"detail\":\"out of memory\"}";

enum failure failure_of(enum error_kind kind) {
    switch (kind) {
    case ERROR_INVALID:
        return FAILURE_INVALID;
    case ERROR_LIMIT:
        return FAILURE_LIMIT;
    case ERROR_INFEASIBLE:
        return FAILURE_INFEASIBLE;
    case ERROR_TIME:
        return FAILURE_TIME;
    case ERROR_MEMORY:
        return FAILURE_MEMORY;
    case ERROR_DEVICE:
        return FAILURE_DEVICE;
    default:
        return FAILURE_INTERNAL;
    }
}

int failure_status(enum failure failure) {
    return KINDS[failure].status;
}

const char *failure_code(enum failure failure) {
    return KINDS[failure].code;
}

void failure_write(struct buffer *out, enum failure failure, const char *detail,
                   const char *pointer) {
    buffer_format(out, "{\"status\":%d,\"title\":\"%s\",\"code\":\"%s\",\"detail\":",
                  KINDS[failure].status, KINDS[failure].title, KINDS[failure].code);
    buffer_json_string(out, detail);
    if (*pointer) {
        buffer_text(out, ",\"pointer\":");
        buffer_json_string(out, pointer);
    }
    buffer_text(out, "}");
}
