// HTTP on the event loop: libmicrohttpd driven by libuv, with bounds on a body's size and on a
// client's time. Everything here belongs to the loop's thread.
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <uv.h>

struct http;

// A request. It lasts from `on_head` to `on_end`, which never comes while a reply is awaited.
struct call {
    const char *method, *path;
    struct buffer body; // whole by `on_body`; a handler may take it, leaving {0}
    int route;          // the handlers' own, like `awaited`
    bool awaited;
};

// The first two may reply, and then the body is thrown away.
struct http_handlers {
    void (*on_head)(void *context, struct call *call);
    void (*on_too_large)(void *context, struct call *call); // must reply
    void (*on_body)(void *context, struct call *call);      // must reply, now or later
    void (*on_end)(void *context, struct call *call);       // the reply is sent, or the client gone
    void *context;
};

struct http_options {
    int listener; // closed by http_close()
    int max_connections;
    size_t max_body;
    int client_timeout_ms; // for each of: the head of a request, its body, and taking the reply
    struct http_handlers handlers;
};

struct http *http_open(uv_loop_t *loop, const struct http_options *options, struct error *error);

// No call may be awaiting its reply. The loop must run once more, to free the memory.
void http_close(struct http *http);

// NULL if there is none.
const char *http_header(const struct call *call, const char *name);

// Whether the client of a call that awaits its reply has gone. Ask now and then.
bool http_client_is_gone(struct call *call);

// Its strings last as long as the program.
struct http_reply {
    int status;
    const char *type;
    const char *header, *header_value; // one more header, if any
    bool close;                        // the connection, afterwards
    struct buffer body;                // http_reply() takes it
};

void http_reply(struct call *call, struct http_reply reply);
