#include "server/http.h"

#include "core/base/macros.h"
#include "server/connection.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    QUIET_MS = 50,
    RETRY_MS = 5,         // for a socket that is full
    BRIEF_MS = 1000,      // for a connection that is in the way: see patience()
    SHORT_BODY = 1 << 20, // one that is refused is read to its end, so as to keep the connection
};

struct http {
    struct http_options options;
    struct MHD_Daemon *daemon;
    uv_poll_t events;
    uv_idle_t unfinished; // active while MHD has work that no event will announce
    int open_handles;
    bool listening;
    int connection_count;
    LIST_HEAD(, connection) connections;
};

static void on_unfinished(uv_idle_t *handle);

// A timer of 0 ms in place of the idle handle would starve the loop.
static void run_again(struct http *http) {
    uv_idle_start(&http->unfinished, on_unfinished);
}

// MHD has no timeouts of its own here, so it asks for one only when it has more to do at once.
static void run(struct http *http) {
    uv_idle_stop(&http->unfinished);
    MHD_run(http->daemon);
    MHD_UNSIGNED_LONG_LONG timeout = 0;
    if (MHD_get_timeout(http->daemon, &timeout) == MHD_YES)
        run_again(http);
}

static void on_unfinished(uv_idle_t *handle) {
    run(handle->data);
}

static void on_events(uv_poll_t *handle, int status, int events) {
    (void)status, (void)events;
    run(handle->data);
}

// MHD misses the end of a stream that arrives together with its last bytes, so after a quiet moment
// it is reminded. Shutting a socket down makes MHD look at it, and close it if it is finished.
static void on_timeout(uv_timer_t *timer) {
    const struct connection *connection = timer->data;
    uint64_t now = uv_now(timer->loop);
    if (now >= connection->give_up) {
        shutdown(connection->socket, SHUT_RDWR);
        return;
    }
    char next = 0;
    if (recv(connection->socket, &next, 1, MSG_PEEK | MSG_DONTWAIT) == 0)
        shutdown(connection->socket, SHUT_RD);
    uv_timer_start(timer, on_timeout, connection->give_up - now, 0);
}

static void await_quiet(struct connection *connection) {
    uint64_t now = uv_now(connection->timeout.loop);
    if (now < connection->give_up)
        uv_timer_start(&connection->timeout, on_timeout, MIN(QUIET_MS, connection->give_up - now),
                       0);
}

// Closing an idle connection at once would lose a request that is on its way.
static int patience(const struct connection *connection) {
    const struct http *http = connection->http;
    bool idle = connection->stage == BETWEEN_CALLS || connection->stage == CUT_OFF;
    bool in_the_way = connection->surplus || (idle && !http->listening);
    return MIN(http->options.client_timeout_ms, in_the_way ? BRIEF_MS : INT_MAX);
}

// MHD's own timeout would not do: any byte resets it, however slowly they come.
static void enter(struct connection *connection, enum stage stage) {
    connection->stage = stage;
    connection->give_up = uv_now(connection->timeout.loop) + patience(connection);
    if (stage == AWAITING)
        uv_timer_stop(&connection->timeout);
    else
        await_quiet(connection);
}

// Sends a short reply without waiting for the body. MHD cannot do that in the middle of an upload,
// and at its beginning would close the socket, which resets a client that is still sending before
// it has read why. So the reply is written here, and the rest is read until the client gives up.
static void cut_off(struct connection *connection) {
    wire_add_head(connection);
    wire_send_more(connection);
    shutdown(connection->socket, SHUT_WR);
    buffer_free(&connection->call.body);
    enter(connection, CUT_OFF);
}

static void resume(struct connection *connection, enum stage stage) {
    enter(connection, stage);
    MHD_resume_connection(connection->mhd);
    run_again(connection->http);
}

static void on_finishing(uv_timer_t *timer) {
    struct connection *connection = timer->data;
    if (!wire_send_more(connection) || uv_now(timer->loop) > connection->give_up)
        resume(connection, CUT_OFF);
}

static void finish_probed_reply(struct connection *connection) {
    wire_add_head(connection);
    enter(connection, FINISHING);
    uv_timer_start(&connection->timeout, on_finishing, 0, RETRY_MS);
}

// A client that asked before sending is spared the upload too.
static void tell_size(struct connection *connection, size_t size) {
    const struct http_handlers *handlers = &connection->http->options.handlers;
    if (!connection->reply.status)
        handlers->on_size(handlers->context, &connection->call, size);
    if (connection->reply.status && connection->stage != CUT_OFF &&
        (size > SHORT_BODY || connection->reply.status == MHD_HTTP_CONTENT_TOO_LARGE ||
         (connection->received == 0 && http_header(&connection->call, "Expect"))))
        cut_off(connection);
}

static void begin_call(struct connection *connection, const char *method, const char *path) {
    const struct http *http = connection->http;
    struct call *call = &connection->call;
    connection->surplus &= http->connection_count > http->options.max_connections;
    *call = (struct call){.method = method, .path = path, .surplus = connection->surplus};
    connection->received = connection->headers_size = 0;
    enter(connection, RECEIVING);
    http->options.handlers.on_head(http->options.handlers.context, call);
    const char *length = http_header(call, "Content-Length");
    tell_size(connection, length ? strtoull(length, NULL, 10) : 0);
}

static void receive(struct connection *connection, const char *data, size_t size) {
    connection->received += size;
    await_quiet(connection);
    tell_size(connection, connection->received);
    if (!connection->reply.status)
        buffer_add(&connection->call.body, data, size);
}

static enum MHD_Result conclude(struct connection *connection) {
    const struct http_handlers *handlers = &connection->http->options.handlers;
    if (connection->stage == CUT_OFF)
        return MHD_NO;
    if (connection->stage == RECEIVING && !connection->reply.status) {
        // MHD will call again. Suspended now, it would still think that it is reading, and after
        // the resume take a client that has only stopped sending for one that has gone.
        connection->stage = RECEIVED;
        run_again(connection->http);
        return MHD_YES;
    }
    if (!connection->reply.status)
        handlers->on_body(handlers->context, &connection->call);
    enter(connection, connection->reply.status ? SENDING : AWAITING);
    if (connection->reply.status)
        return wire_queue_reply(connection) ? MHD_YES : MHD_NO;
    MHD_suspend_connection(connection->mhd);
    return MHD_YES;
}

// MHD calls this for the head, for each piece of the body, at the end, and again after a resume.
static enum MHD_Result on_request(void *context, struct MHD_Connection *mhd, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state) {
    (void)context, (void)version;
    if (!*state) {
        *state = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        if (!*state)
            return MHD_NO;
        begin_call(*state, method, path);
    } else if (*size > 0) {
        receive(*state, data, *size);
        *size = 0;
    } else {
        return conclude(*state);
    }
    return MHD_YES;
}

static void on_request_end(void *context, struct MHD_Connection *mhd, void **state,
                           enum MHD_RequestTerminationCode how) {
    (void)mhd, (void)how;
    const struct http *http = context;
    struct connection *connection = *state;
    if (!connection)
        return;
    *state = NULL;
    http->options.handlers.on_end(http->options.handlers.context, &connection->call);
    buffer_free(&connection->call.body);
    buffer_free(&connection->reply.body);
    connection->reply.status = 0;
    enter(connection, BETWEEN_CALLS);
}

static struct connection *open_connection(struct http *http, struct MHD_Connection *mhd) {
    int socket = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *connection = (struct connection){.http = http, .mhd = mhd, .socket = socket};
    connection->surplus = ++http->connection_count > http->options.max_connections;
    LIST_INSERT_HEAD(&http->connections, connection, link);
    uv_timer_init(http->unfinished.loop, &connection->timeout);
    connection->timeout.data = connection;
    enter(connection, BETWEEN_CALLS);
    return connection;
}

static void free_data(uv_handle_t *handle) {
    free(handle->data);
}

static void close_connection(struct connection *connection) {
    connection->http->connection_count--;
    LIST_REMOVE(connection, link);
    uv_close((uv_handle_t *)&connection->timeout, free_data);
}

static void on_connection(void *context, struct MHD_Connection *mhd, void **state,
                          enum MHD_ConnectionNotificationCode event) {
    struct connection *connection = *state;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = open_connection(context, mhd);
        return;
    }
    if (connection)
        close_connection(connection);
    run_again(context); // at its limit of connections, MHD listens again only in its next run
}

struct http *http_open(uv_loop_t *loop, const struct http_options *options, struct error *error) {
    struct http *http = malloc(sizeof *http);
    if (!http) {
        error_no_memory(error);
        return NULL;
    }
    *http = (struct http){.options = *options, .open_handles = 2, .listening = true};
    // clang-format off
    http->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, options->listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)options->max_sockets,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, http,
        MHD_OPTION_END);
    // clang-format on
    const union MHD_DaemonInfo *info =
        http->daemon ? MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD) : NULL;
    if (!info || uv_poll_init(loop, &http->events, info->epoll_fd) != 0) {
        MHD_stop_daemon(http->daemon);
        free(http);
        error_set(error, ERROR_SYSTEM, "cannot start the HTTP server");
        return NULL;
    }
    uv_idle_init(loop, &http->unfinished);
    http->events.data = http->unfinished.data = http;
    uv_poll_start(&http->events, UV_READABLE, on_events);
    run_again(http);
    return http;
}

static void on_handle_closed(uv_handle_t *handle) {
    struct http *http = handle->data;
    if (--http->open_handles == 0)
        free(http);
}

void http_close_listener(struct http *http) {
    if (!http->listening)
        return;
    http->listening = false;
    close(MHD_quiesce_daemon(http->daemon));
    for (struct connection *at = LIST_FIRST(&http->connections); at; at = LIST_NEXT(at, link))
        if (at->stage == BETWEEN_CALLS || at->stage == CUT_OFF)
            enter(at, at->stage);
}

void http_close(struct http *http) {
    for (struct connection *at = LIST_FIRST(&http->connections); at; at = LIST_NEXT(at, link))
        if (at->stage == FINISHING)
            resume(at, CUT_OFF);
    MHD_run(http->daemon); // completes the resumes: MHD aborts if it is stopped with one pending
    uv_close((uv_handle_t *)&http->events, on_handle_closed);
    MHD_stop_daemon(http->daemon);
    uv_close((uv_handle_t *)&http->unfinished, on_handle_closed);
}

int http_connections(const struct http *http) {
    return http->connection_count;
}

const char *http_header(const struct call *call, const char *name) {
    const struct connection *connection = (const struct connection *)call;
    return MHD_lookup_connection_value(connection->mhd, MHD_HEADER_KIND, name);
}

struct query {
    struct setting *settings;
    int count, room;
};

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    struct query *query = context;
    if (strlen(name) != name_size || (value && strlen(value) != value_size))
        query->count = -1;
    else if (*name || value)
        query->settings[query->count++] = (struct setting){name, value};
    return query->count >= 0 && query->count < query->room ? MHD_YES : MHD_NO;
}

int http_query(const struct call *call, struct setting *settings, int room) {
    const struct connection *connection = (const struct connection *)call;
    struct query query = {settings, 0, room};
    MHD_get_connection_values_n(connection->mhd, MHD_GET_ARGUMENT_KIND, add_parameter, &query);
    return query.count;
}

void http_reply(struct call *call, struct http_reply reply) {
    struct connection *connection = (struct connection *)call;
    connection->reply = reply;
    if (connection->stage == AWAITING && connection->sent > 0)
        finish_probed_reply(connection);
    else if (connection->stage == AWAITING)
        resume(connection, SENDING);
}

void http_drop(struct call *call) {
    struct connection *connection = (struct connection *)call;
    shutdown(connection->socket, SHUT_RDWR);
    resume(connection, CUT_OFF);
}
