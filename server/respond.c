#include "server/respond.h"

#include "proto/json_text.h"

#include <stdarg.h>

// Opened in a browser, a picture can run no script and load nothing.
static const char SVG_POLICY[] = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

void respond(struct server *server, struct call *call, enum failure failure, const char *type,
             struct http_reply reply) {
    if (reply.body.failed) {
        buffer_free(&reply.body);
        reply.constant = span_of(FAILURE_MEMORY_TEXT);
        failure = FAILURE_MEMORY;
    }
    reply.status = failure_status(failure);
    http_add_header(call, "Content-Type", failure ? "application/problem+json" : type);
    http_add_header(call, "X-Content-Type-Options", "nosniff");
    http_add_header(call, "X-Request-Id", call->record.id);
    if (call->record.route == ROUTE_SOLVE)
        http_add_header(call, "Vary", "Accept");
    if (reply.status == 503)
        http_add_header(call, "Retry-After", "1");
    if (server->state != SERVING || call->surplus)
        http_add_header(call, "Connection", "close");

    call->record.replied = true;
    call->record.failure = failure;
    call->record.bytes_out = reply.body.size + span_size(reply.constant);
    metrics_count_request(&server->service.metrics, call->record.route, failure);
    buffer_free(&call->body);
    claim_set(&call->claim, reply.body.size);
    http_reply(call, reply);
}

void respond_json(struct server *server, struct call *call, enum failure failure,
                  struct buffer body) {
    buffer_text(&body, "\n");
    respond(server, call, failure, "application/json", (struct http_reply){.body = body});
}

bool refuse(struct server *server, struct call *call, enum failure failure, const char *format,
            ...) {
    char detail[320];
    va_list args;
    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    struct buffer body = {0};
    failure_write(&body, failure, detail, "");
    respond_json(server, call, failure, body);
    return false;
}

// What a file may have no place for.
static bool describe_tour(struct call *call, const struct ticket *ticket) {
    const struct answer *answer = &ticket->job.answer;
    struct buffer numbers = {0};
    buffer_json_real(&numbers, answer->length);
    buffer_add(&numbers, "", 1);
    const size_t second = numbers.size;
    buffer_json_real(&numbers, answer->lower_bound);
    buffer_add(&numbers, "", 1);
    const bool ok = !numbers.failed;
    if (ok) {
        http_add_header(call, "Tour-Length", numbers.data);
        if (ticket->problem.request.bound)
            http_add_header(call, "Tour-Lower-Bound", numbers.data + second);
        http_add_header(call, "Tour-Metric", ticket->problem.metric);
        http_add_header(call, "Tour-Method", METHOD_NAMES[answer->method]);
        http_add_header(call, "Tour-Stopped", answer->cut_short ? "time_limit" : "done");
    }
    buffer_free(&numbers);
    return ok;
}

void respond_with_ticket(struct server *server, struct call *call, struct ticket *ticket) {
    const enum format format = ticket->input.reply_format;
    call->record.stops = ticket->problem.request.instance.n;
    call->record.method = ticket->failure ? NULL : METHOD_NAMES[ticket->job.answer.method];
    call->record.cut_short = ticket->job.answer.cut_short;
    if (ticket->failure || format == FORMAT_JSON) {
        respond_json(server, call, ticket->failure, ticket->reply);
        return;
    }
    if (format == FORMAT_SVG)
        http_add_header(call, "Content-Security-Policy", SVG_POLICY);
    ticket->reply.failed |= !describe_tour(call, ticket);
    respond(server, call, FAILURE_NONE, format_media_type(format),
            (struct http_reply){.body = ticket->reply});
}
