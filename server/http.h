// HTTP on the event loop: libmicrohttpd driven by libuv, with bounds on the connections and on a
// client's time. Everything here belongs to the loop's thread.
#pragma once

#include "proto/input.h"
#include "server/record.h"
#include "server/room.h"

#include <uv.h>

struct http;

// A request. It lasts from `on_head` to `on_end`, which never comes while a reply is awaited, and
// so do the strings that come from it.
struct call {
    const char *method, *path;
    bool surplus;       // its connection is past the limit, and closes after the reply
    struct buffer body; // whole by `on_body`; a handler may take it, leaving {0}

    struct record record; // the handlers' own, like `claim`
    struct claim claim;
};

// The first two may reply, and then the body is thrown away.
struct http_handlers {
    void (*on_head)(void *context, struct call *call);
    void (*on_size)(void *context, struct call *call, size_t size); // the least that the body has
    void (*on_body)(void *context, struct call *call);              // must reply, now or later
    void (*on_end)(void *context, struct call *call); // the reply is sent, or the client gone
    void *context;
};

// Enough for health checks and refusals to get through.
enum { HTTP_SURPLUS_CONNECTIONS = 512 };

struct http_options {
    int listener; // closed by http_close_listener() or http_close()
    int max_connections;
    int max_sockets;       // surplus connections included; more clients wait in the backlog
    int client_timeout_ms; // for each of: the head of a request, its body, and taking the reply
    struct http_handlers handlers;
};

struct http *http_open(uv_loop_t *loop, const struct http_options *options, struct error *error);

// From now on a connection may be idle for only a moment.
void http_close_listener(struct http *http);

// No call may be awaiting its reply. The loop must run once more, to free the memory.
void http_close(struct http *http);

int http_connections(const struct http *http);

// NULL if there is none.
const char *http_header(const struct call *call, const char *name);

// The first parameters of the query string, decoded. Returns how many, or -1 if one has a NUL in
// it.
int http_query(const struct call *call, struct setting *settings, int room);

// Whether the client of a call that awaits its reply has gone. Ask now and then.
bool http_client_is_gone(struct call *call);

// Adds a header to the reply that is to come, and copies both strings.
void http_add_header(struct call *call, const char *name, const char *value);

struct http_reply {
    int status;
    struct buffer body;   // http_reply() takes it
    struct span constant; // in place of `body`, text that lasts as long as the program
};

void http_reply(struct call *call, struct http_reply reply);

// Closes the connection of a call whose client has gone.
void http_drop(struct call *call);
