#include "server/routes.h"

#include "core/base/macros.h"
#include "core/base/random.h"
#include "proto/openapi.h"
#include "server/origin.h"
#include "server/page.h"
#include "server/respond.h"
#include "server/status.h"

static void get_page(struct server *server, struct call *call) {
    http_add_header(call, "Content-Security-Policy", PAGE_POLICY);
    respond(server, call, FAILURE_NONE, "text/html; charset=utf-8",
            (struct http_reply){.constant = page_text()});
}

static void get_openapi(struct server *server, struct call *call) {
    respond(server, call, FAILURE_NONE, "application/yaml",
            (struct http_reply){.constant = openapi_text()});
}

static bool has_key(const struct server *server) {
    return *server->api_key.word;
}

// Each of these checks refuses the call if it fails. No page can know the key.
static bool check_origin(struct server *server, struct call *call) {
    const struct provenance provenance = {.origin = http_header(call, "Origin"),
                                          .host = http_header(call, "Host"),
                                          .fetch_site = http_header(call, "Sec-Fetch-Site"),
                                          .forwarded_proto =
                                              http_header(call, "X-Forwarded-Proto")};
    struct error error;
    return has_key(server) || origin_check(&provenance, server->options->allow_hosts, &error) ||
           refuse(server, call, FAILURE_CROSS_ORIGIN, "%s", error.message);
}

static bool check_batch(struct server *server, struct call *call) {
    if (format_of_content_type(http_header(call, "Content-Type")) != FORMAT_JSON)
        return refuse(server, call, FAILURE_MEDIA_TYPE,
                      "a batch must be JSON; POST each file to /solve");
    if (http_query(call, &(struct setting){0}, 1) != 0)
        return refuse(server, call, FAILURE_INVALID,
                      "a batch takes no query string; set the fields in each problem");
    return format_of_accept(http_header(call, "Accept")) == FORMAT_JSON ||
           refuse(server, call, FAILURE_NOT_ACCEPTABLE,
                  "a batch is answered only in JSON; for a file, POST each problem to /solve");
}

static bool check_room(struct server *server, struct call *call) {
    if (server->state == CANCELLED)
        return refuse(server, call, FAILURE_STOPPING, "the server is stopping");
    if (call->surplus)
        return refuse(server, call, FAILURE_CONNECTIONS_FULL,
                      "the server is at its limit of %d connections; --max-connections raises it",
                      server->max_connections);
    return server->queue.depth < server->options->max_queue ||
           refuse(server, call, FAILURE_QUEUE_FULL,
                  "the queue is full, at its limit of %d requests; --max-queue raises it",
                  server->options->max_queue);
}

// A request that will be refused is refused before its body takes up memory.
static void let_in(struct server *server, struct call *call) {
    if (check_origin(server, call) &&
        (call->record.route != ROUTE_BATCH || check_batch(server, call)))
        check_room(server, call);
}

static const struct endpoint {
    const char *path;
    void (*handle)(struct server *server, struct call *call);
    enum route route;
    bool needs_no_key;
} ENDPOINTS[] = {
    {"/solve", let_in, ROUTE_SOLVE, false},
    {"/solve/batch", let_in, ROUTE_BATCH, false},
    {"/health", status_get_ready, ROUTE_HEALTH, true},
    {"/health/ready", status_get_ready, ROUTE_HEALTH, true},
    {"/health/live", status_get_live, ROUTE_HEALTH, true},
    {"/metrics", status_get_metrics, ROUTE_METRICS, false},
    {"/openapi.yaml", get_openapi, ROUTE_OTHER, false},
    {"/", get_page, ROUTE_OTHER, true},
};

static const struct endpoint *find_endpoint(const char *path) {
    for (int i = 0; i < COUNT(ENDPOINTS); i++)
        if (strcmp(path, ENDPOINTS[i].path) == 0)
            return &ENDPOINTS[i];
    return NULL;
}

static bool check_key(struct server *server, struct call *call) {
    if (!has_key(server) || api_key_accepts(&server->api_key, http_header(call, "Authorization")))
        return true;
    http_add_header(call, "WWW-Authenticate", "Bearer");
    return refuse(server, call, FAILURE_UNAUTHORIZED,
                  "the API key is missing or wrong; send it as Authorization: Bearer KEY");
}

static bool check_method(struct server *server, struct call *call,
                         const struct endpoint *endpoint) {
    const bool posts = endpoint->handle == let_in;
    if (posts ? strcmp(call->method, "POST") == 0
              : strcmp(call->method, "GET") == 0 || strcmp(call->method, "HEAD") == 0)
        return true;
    const char *allowed = posts ? "POST" : "GET, HEAD";
    http_add_header(call, "Allow", allowed);
    return refuse(server, call, FAILURE_METHOD, "%s takes only %s", endpoint->path, allowed);
}

static void on_head(void *context, struct call *call) {
    struct server *server = context;
    const struct endpoint *endpoint = find_endpoint(call->path);
    record_begin(&call->record, endpoint ? endpoint->route : ROUTE_OTHER,
                 http_header(call, "X-Request-Id"), random_bits(&server->ids));
    call->claim.room = &server->service.room;
    if (!(endpoint && endpoint->needs_no_key) && !check_key(server, call))
        return;
    if (!endpoint)
        refuse(server, call, FAILURE_NOT_FOUND,
               "there is no such route; POST a problem to /solve, or see /openapi.yaml");
    else if (check_method(server, call, endpoint))
        endpoint->handle(server, call);
}

static void on_size(void *context, struct call *call, size_t size) {
    struct server *server = context;
    if (size > (size_t)server->options->max_body) {
        refuse(server, call, FAILURE_LIMIT,
               "the body is larger than the limit of %d bytes; --max-body raises it",
               server->options->max_body);
    } else if (size > call->claim.bytes) {
        struct error error;
        const enum failure failure = claim_for_upload(&call->claim, size, &error);
        if (failure)
            refuse(server, call, failure, "%s", error.message);
    }
}

static void on_body(void *context, struct call *call) {
    struct server *server = context;
    call->record.bytes_in = call->body.size;
    if (!check_room(server, call))
        return;
    struct error error;
    const enum failure failure = queue_add(&server->queue, call, &error);
    if (failure)
        refuse(server, call, failure, "%s", error.message);
}

// Probes and scrapes that succeed would drown the rest.
static bool is_worth_a_line(const struct server *server, const struct record *record) {
    const char *wanted = server->options->log_requests;
    if (record->failure || !record->replied)
        return strcmp(wanted, "none") != 0;
    return record->route != ROUTE_HEALTH && record->route != ROUTE_METRICS &&
           strcmp(wanted, "all") == 0;
}

static void on_end(void *context, struct call *call) {
    struct server *server = context;
    claim_set(&call->claim, 0);
    if (!call->record.replied)
        metrics_count_client_gone(&server->service.metrics);
    if (is_worth_a_line(server, &call->record))
        log_request(server->service.log, &call->record);
}

struct http_handlers routes_handlers(struct server *server) {
    return (struct http_handlers){on_head, on_size, on_body, on_end, server};
}
