#include "server/routes.h"

#include "core/base/macros.h"
#include "proto/json_text.h"
#include "proto/openapi.h"
#include "server/api_key.h"

#include <stdarg.h>
#include <string.h>

static const char *allowed_methods(const struct call *call) {
    return call->route == ROUTE_SOLVE || call->route == ROUTE_BATCH ? "POST" : "GET, HEAD";
}

static void respond(struct server *server, struct call *call, enum failure failure,
                    const char *type, struct buffer body) {
    struct http_reply reply = {.status = failure_status(failure),
                               .type = failure ? "application/problem+json" : type,
                               .close = server->state != SERVING,
                               .body = body};
    if (reply.status == 503) {
        reply.header = "Retry-After";
        reply.header_value = "1";
    } else if (failure == FAILURE_UNAUTHORIZED) {
        reply.header = "WWW-Authenticate";
        reply.header_value = "Bearer";
    } else if (failure == FAILURE_METHOD) {
        reply.header = "Allow";
        reply.header_value = allowed_methods(call);
    }
    metrics_count_request(&server->service.metrics, call->route, failure);
    http_reply(call, reply);
}

void routes_answer(void *context, struct call *call, enum failure failure, struct buffer body) {
    if (body.failed) {
        buffer_free(&body);
        failure = FAILURE_MEMORY;
        failure_write(&body, failure, "out of memory", "");
    }
    buffer_text(&body, "\n");
    respond(context, call, failure, "application/json", body);
}

// Returns false, like error_set().
__attribute__((format(printf, 4, 5))) static bool
refuse(struct server *server, struct call *call, enum failure failure, const char *format, ...) {
    char detail[256];
    va_list args;
    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    struct buffer body = {0};
    failure_write(&body, failure, detail, "");
    routes_answer(server, call, failure, body);
    return false;
}

// Each of these checks refuses the call if it fails.
static bool check_device(struct server *server, struct call *call) {
    return !server->service.device_failed ||
           refuse(server, call, FAILURE_DEVICE, "the device has failed; tourd needs a restart");
}

static bool check_state(struct server *server, struct call *call, enum server_state latest) {
    return server->state <= latest ||
           refuse(server, call, FAILURE_STOPPING, "the server is stopping");
}

static bool check_room(struct server *server, struct call *call) {
    return server->queue.depth < server->options->max_queue ||
           refuse(server, call, FAILURE_QUEUE_FULL,
                  "the queue is full, at its limit of %d requests; --max-queue raises it",
                  server->options->max_queue);
}

static void get_live(struct server *server, struct call *call) {
    if (!check_device(server, call))
        return;
    struct buffer body = {0};
    buffer_text(&body, "{\"status\":\"live\"}");
    routes_answer(server, call, FAILURE_NONE, body);
}

static void get_ready(struct server *server, struct call *call) {
    if (!check_device(server, call) || !check_state(server, call, SERVING))
        return;
    const struct solver *solver = &server->service.solver;
    const struct options *options = server->options;
    struct buffer body = {0};
    buffer_format(&body, "{\"status\":\"ready\",\"version\":\"%s\",\"backend\":\"%s\",\"device\":",
                  TOUR_VERSION, solver->device->backend);
    buffer_json_string(&body, solver->device->name);
    buffer_format(&body,
                  ",\"model\":\"%s\",\"threads\":%d,\"limits\":{\"max_queue\":%d,\"max_body\":%d,"
                  "\"max_stops\":%d,\"max_problems\":%d,\"max_time_limit_ms\":%d}}",
                  solver->model, options->threads, options->max_queue, options->max_body,
                  options->limits.stops, options->limits.problems, options->limits.time_limit_ms);
    routes_answer(server, call, FAILURE_NONE, body);
}

static void get_metrics(struct server *server, struct call *call) {
    struct service *service = &server->service;
    const struct gauges gauges = {.solver = &service->solver,
                                  .queue_depth = server->queue.depth,
                                  .queue_limit = server->options->max_queue,
                                  .waiting_views = batcher_waiting_views(service->batcher),
                                  .ready = server->state == SERVING && !service->device_failed};
    struct buffer body = {0};
    metrics_write(&body, &service->metrics, &gauges);
    respond(server, call, FAILURE_NONE, "text/plain; version=0.0.4; charset=utf-8", body);
}

static void get_openapi(struct server *server, struct call *call) {
    struct buffer body = {0};
    buffer_add(&body, openapi_text().begin, span_size(openapi_text()));
    respond(server, call, FAILURE_NONE, "application/yaml", body);
}

// A request that will be refused is refused before its body takes up memory.
static void let_in(struct server *server, struct call *call) {
    call->awaited = check_state(server, call, SERVING) && check_room(server, call);
    server->awaited += call->awaited;
}

static const struct endpoint {
    const char *path;
    void (*handle)(struct server *server, struct call *call);
    enum route route;
    bool needs_no_key;
} ENDPOINTS[] = {
    {"/solve", let_in, ROUTE_SOLVE, false},
    {"/solve/batch", let_in, ROUTE_BATCH, false},
    {"/health", get_ready, ROUTE_HEALTH, true},
    {"/health/ready", get_ready, ROUTE_HEALTH, true},
    {"/health/live", get_live, ROUTE_HEALTH, true},
    {"/metrics", get_metrics, ROUTE_METRICS, false},
    {"/openapi.yaml", get_openapi, ROUTE_OTHER, false},
};

static const struct endpoint *find_endpoint(const char *path) {
    for (int i = 0; i < COUNT(ENDPOINTS); i++)
        if (strcmp(path, ENDPOINTS[i].path) == 0)
            return &ENDPOINTS[i];
    return NULL;
}

static bool is_allowed(const struct call *call) {
    if (strcmp(allowed_methods(call), "POST") == 0)
        return strcmp(call->method, "POST") == 0;
    return strcmp(call->method, "GET") == 0 || strcmp(call->method, "HEAD") == 0;
}

static void on_head(void *context, struct call *call) {
    struct server *server = context;
    const struct endpoint *endpoint = find_endpoint(call->path);
    call->route = endpoint ? endpoint->route : ROUTE_OTHER;
    bool needs_key = server->api_key && !(endpoint && endpoint->needs_no_key);
    if (needs_key && !api_key_accepts(server->api_key, http_header(call, "Authorization")))
        refuse(server, call, FAILURE_UNAUTHORIZED,
               "the API key is missing or wrong; send it as Authorization: Bearer KEY");
    else if (!endpoint)
        refuse(server, call, FAILURE_NOT_FOUND,
               "there is no such route; POST a problem to /solve, or see /openapi.yaml");
    else if (!is_allowed(call))
        refuse(server, call, FAILURE_METHOD, "%s takes only %s", endpoint->path,
               allowed_methods(call));
    else
        endpoint->handle(server, call);
}

static void on_end(void *context, struct call *call) {
    struct server *server = context;
    server->awaited -= call->awaited;
    call->awaited = false;
}

static void on_too_large(void *context, struct call *call) {
    struct server *server = context;
    on_end(server, call); // a stop need not wait for the rest of the upload
    refuse(server, call, FAILURE_LIMIT,
           "the body is larger than the limit of %d bytes; --max-body raises it",
           server->options->max_body);
}

static void on_body(void *context, struct call *call) {
    struct server *server = context;
    if (check_state(server, call, DRAINING) && check_room(server, call) &&
        !queue_add(&server->queue, call, call->route == ROUTE_BATCH))
        refuse(server, call, FAILURE_MEMORY, "out of memory");
}

struct http_handlers routes_handlers(struct server *server) {
    return (struct http_handlers){on_head, on_too_large, on_body, on_end, server};
}
