#include "server/status.h"

#include "proto/json_text.h"
#include "server/respond.h"

static bool check_device(struct server *server, struct call *call) {
    return !batcher_failure(server->service.batcher) ||
           refuse(server, call, FAILURE_DEVICE, "the device has failed; tourd needs a restart");
}

void status_get_live(struct server *server, struct call *call) {
    if (check_device(server, call))
        respond(server, call, FAILURE_NONE, "application/json",
                (struct http_reply){.constant = span_of("{\"status\":\"live\"}\n")});
}

void status_get_ready(struct server *server, struct call *call) {
    if (!check_device(server, call))
        return;
    if (server->state != SERVING) {
        refuse(server, call, FAILURE_STOPPING, "the server is stopping");
        return;
    }
    const struct solver *solver = &server->service.solver;
    const struct options *options = server->options;
    struct buffer body = {0};
    buffer_format(&body, "{\"status\":\"ready\",\"version\":\"%s\",\"backend\":\"%s\",\"device\":",
                  TOUR_VERSION, solver->device->backend);
    buffer_json_string(&body, solver->device->name);
    buffer_format(&body,
                  ",\"model\":\"%s\",\"threads\":%d,\"limits\":{\"max_queue\":%d,\"max_body\":%d,"
                  "\"max_stops\":%d,\"max_problems\":%d,\"max_time_limit_ms\":%d,"
                  "\"max_connections\":%d,\"max_memory_mib\":%d}}",
                  solver->model, options->threads, options->max_queue, options->max_body,
                  options->limits.stops, options->limits.problems, options->limits.time_limit_ms,
                  server->max_connections, options->max_memory_mib);
    respond_json(server, call, FAILURE_NONE, body);
}

void status_get_metrics(struct server *server, struct call *call) {
    struct service *service = &server->service;
    const bool live = !batcher_failure(service->batcher);
    const struct gauges gauges = {.solver = &service->solver,
                                  .queue_depth = server->queue.depth,
                                  .queue_limit = server->options->max_queue,
                                  .waiting_views = batcher_waiting_views(service->batcher),
                                  .connections = http_connections(server->http),
                                  .connection_limit = server->max_connections,
                                  .memory = service->room.claimed,
                                  .memory_limit = service->room.memory,
                                  .dropped_lines = log_dropped(service->log),
                                  .live = live,
                                  .ready = live && server->state == SERVING};
    struct buffer body = {0};
    metrics_write(&body, &service->metrics, &gauges);
    respond(server, call, FAILURE_NONE, "text/plain; version=0.0.4; charset=utf-8",
            (struct http_reply){.body = body});
}
