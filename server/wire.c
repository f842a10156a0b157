// A reply's bytes: sent by libmicrohttpd where it can, and otherwise here.
#include "server/connection.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

// How every reply begins, whatever its status.
static const char OPENING[] = "HTTP/1.1 ";

static const char *following(const char *text) {
    return text + strlen(text) + 1;
}

void http_add_header(struct call *call, const char *name, const char *value) {
    struct connection *connection = (struct connection *)call;
    char *end = connection->headers + connection->headers_size;
    size_t size = strlen(name) + strlen(value) + 2;
    if (connection->headers_size + size > sizeof connection->headers) {
        connection->headers_lost = true;
        return;
    }
    stpcpy(stpcpy(end, name) + 1, value);
    connection->headers_size += size;
}

static struct span text_of(const struct http_reply *reply) {
    const struct buffer *body = &reply->body;
    return body->data ? (struct span){body->data, body->data + body->size} : reply->constant;
}

bool wire_queue_reply(struct connection *connection) {
    const struct span text = text_of(&connection->reply);
    struct MHD_Response *response = MHD_create_response_from_buffer(
        span_size(text), (void *)text.begin, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return false;
    bool ok = !connection->headers_lost;
    const char *end = connection->headers + connection->headers_size;
    for (const char *name = connection->headers; ok && name < end;
         name = following(following(name)))
        ok = MHD_add_response_header(response, name, following(name));
    ok = ok && MHD_queue_response(connection->mhd, connection->reply.status, response);
    MHD_destroy_response(response);
    return ok;
}

void wire_add_head(struct connection *connection) {
    struct http_reply *reply = &connection->reply;
    const struct span body = text_of(reply);
    struct buffer text = {.failed = connection->headers_lost};
    buffer_format(&text, "%s%d %s\r\nConnection: close\r\nContent-Length: %zu\r\n", OPENING,
                  reply->status, MHD_get_reason_phrase_for(reply->status), span_size(body));
    const char *end = connection->headers + connection->headers_size;
    for (const char *name = connection->headers; name < end; name = following(following(name)))
        if (strcmp(name, "Connection") != 0)
            buffer_format(&text, "%s: %s\r\n", name, following(name));
    buffer_text(&text, "\r\n");
    buffer_add(&text, body.begin, span_size(body));
    buffer_free(&reply->body);
    reply->body = text;
}

bool wire_send_more(struct connection *connection) {
    const struct buffer *text = &connection->reply.body;
    while (!text->failed && connection->sent < text->size) {
        ssize_t size = send(connection->socket, text->data + connection->sent,
                            text->size - connection->sent, MSG_NOSIGNAL);
        if (size < 0)
            return errno == EAGAIN;
        connection->sent += size;
    }
    return false;
}

// A client that has closed its socket looks like one that has only shut down its sending side,
// until it is sent something, which it answers with a reset. So it is probed with the reply's first
// bytes, at doubling intervals, since a proxy in between takes more than one to notice.
bool http_client_is_gone(struct call *call) {
    struct connection *connection = (struct connection *)call;
    struct pollfd state = {.fd = connection->socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) <= 0)
        return false;
    if (state.revents & (POLLERR | POLLHUP))
        return true;
    if (connection->sent < strlen(OPENING) && ++connection->looks >= 1U << connection->sent)
        connection->sent += send(state.fd, OPENING + connection->sent, 1, MSG_NOSIGNAL) == 1;
    return false;
}
