#include "server/server.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "server/listener.h"
#include "server/routes.h"
#include "server/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    STOPPING_POLL_MS = 5,
    SPARE_DESCRIPTORS = 128, // for all that is no connection, such as a GPU's driver
};

// In seconds.
static const double HANDSHAKE = 0.02;    // for the connections that are being made to arrive
static const double LAST_CALL = 2;       // for clients to take the replies of cancelled work
static const double FAILURE_IS_SEEN = 1; // the least that health fails before the listener closes

static void enter(struct server *server, enum server_state state, double seconds) {
    server->state = state;
    server->state_ends = clock_now() + seconds;
}

static void cancel_work(struct server *server) {
    log_event(server->service.log, LEVEL_WARNING, "cancelling", "cutting short %d requests",
              server->queue.depth);
    http_close_listener(server->http);
    enter(server, CANCELLED, LAST_CALL);
    queue_cancel(&server->queue);
}

static void on_stopping(uv_timer_t *timer) {
    struct server *server = timer->data;
    const bool working = server->queue.depth > 0;
    if (server->state == CANCELLED && working)
        enter(server, CANCELLED, LAST_CALL);
    const double overdue = clock_now() - server->state_ends;
    if (server->state >= DRAINING && !working && http_connections(server->http) == 0) {
        uv_stop(&server->loop);
    } else if (overdue < 0) {
        return;
    } else if (server->state == LEAVING) {
        listener_ignore_newcomers(server->listener);
        enter(server, CLOSING, HANDSHAKE);
    } else if (server->state == CLOSING) {
        if (overdue < LAST_CALL && listener_has_backlog(server->listener))
            return;
        http_close_listener(server->http);
        enter(server, DRAINING, 1e-3 * server->options->grace_ms);
    } else if (server->state == DRAINING) {
        cancel_work(server);
    } else {
        uv_stop(timer->loop);
    }
}

static void begin_to_stop(struct server *server, double delay) {
    log_event(server->service.log, LEVEL_INFO, "stopping", "stopping, with %d requests to finish",
              server->queue.depth);
    supervisor_tell_stopping();
    enter(server, LEAVING, delay);
    batcher_hurry(server->service.batcher);
    uv_timer_start(&server->stopping, on_stopping, STOPPING_POLL_MS, STOPPING_POLL_MS);
}

// A second signal ends the grace period. A supervisor's first is no second to a failure.
static void on_stop_signal(uv_signal_t *handle, int number) {
    struct server *server = handle->data;
    if (server->state == SERVING)
        begin_to_stop(server, number == SIGTERM ? 1e-3 * server->options->drain_delay_ms : 0);
    else if (server->state != CANCELLED && server->signalled)
        cancel_work(server);
    server->signalled = true;
}

static void check_device(uv_prepare_t *handle) {
    struct server *server = handle->data;
    const struct error *failure = batcher_failure(server->service.batcher);
    if (!failure)
        return;
    log_event(server->service.log, LEVEL_ERROR, "device_failed", "%s", failure->message);
    server->device_failed = true;
    uv_prepare_stop(handle);
    uv_timer_stop(&server->watchdog);
    if (server->state == SERVING)
        begin_to_stop(server, fmax(1e-3 * server->options->drain_delay_ms, FAILURE_IS_SEEN));
}

static void on_hang_up(uv_signal_t *handle, int number) {
    (void)number;
    struct server *server = handle->data;
    if (server->state != SERVING)
        return;
    supervisor_tell_reloading();
    reload_begin(&server->reload);
}

static void on_reloaded(void *context) {
    const struct server *server = context;
    if (server->state == SERVING)
        supervisor_tell_ready();
}

static void handle_signal(struct server *server, uv_signal_t *handle, int number,
                          uv_signal_cb callback) {
    uv_signal_init(&server->loop, handle);
    handle->data = server;
    uv_signal_start(handle, callback, number);
}

static void keep_watch(struct server *server) {
    handle_signal(server, &server->terminate, SIGTERM, on_stop_signal);
    handle_signal(server, &server->interrupt, SIGINT, on_stop_signal);
    uv_timer_init(&server->loop, &server->stopping);
    uv_timer_init(&server->loop, &server->watchdog);
    uv_prepare_init(&server->loop, &server->device_check);
    server->stopping.data = server->device_check.data = server;
    uv_prepare_start(&server->device_check, check_device);
    supervisor_feed_watchdog(&server->watchdog);
}

// The usual soft limit of 1,024 descriptors would not hold a full queue, so this raises it.
static int allow_sockets(int wanted) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, (rlim_t)wanted + SPARE_DESCRIPTORS));
    setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur >= (rlim_t)wanted + SPARE_DESCRIPTORS)
        return wanted;
    return MAX((int)files.rlim_cur - SPARE_DESCRIPTORS, (int)files.rlim_cur / 2);
}

static bool listen_for_calls(struct server *server, struct error *error) {
    const struct options *options = server->options;
    char url[96];
    server->listener = listener_open(options->host, options->port, url, sizeof url, error);
    const int sockets = allow_sockets(options->max_connections + HTTP_SURPLUS_CONNECTIONS);
    server->max_connections =
        MIN(options->max_connections, MAX(sockets - HTTP_SURPLUS_CONNECTIONS, sockets / 2));
    const struct http_options http_options = {.listener = server->listener,
                                              .max_connections = server->max_connections,
                                              .max_sockets = sockets,
                                              .client_timeout_ms = options->client_timeout_ms,
                                              .handlers = routes_handlers(server)};
    if (server->listener >= 0)
        server->http = http_open(&server->loop, &http_options, error);
    if (!server->http)
        return false;
    struct log *log = server->service.log;
    const struct solver *solver = &server->service.solver;
    if (server->max_connections < options->max_connections)
        log_event(log, LEVEL_WARNING, "few_descriptors",
                  "the limit on open files allows only %d connections", server->max_connections);
    log_event(log, LEVEL_INFO, "ready", "ready on %s (version %s, %s: %s, %d threads, model %s)",
              url, TOUR_VERSION, solver->device->backend, solver->device->name, options->threads,
              solver->model);
    supervisor_tell_ready();
    return true;
}

static bool serve(struct server *server, struct error *error) {
    server->queue = (struct queue){.service = &server->service, .server = server};
    server->reload = (struct reload){.service = &server->service,
                                     .options = server->options,
                                     .api_key = &server->api_key,
                                     .done = on_reloaded,
                                     .context = server};
    keep_watch(server);
    if (!queue_open(&server->queue, &server->loop, error) ||
        !reload_open(&server->reload, &server->loop, error) || !listen_for_calls(server, error))
        return false;
    uv_run(&server->loop, UV_RUN_DEFAULT);
    server->state = CANCELLED;
    http_close(server->http);
    log_event(server->service.log, LEVEL_INFO, "stopped", "stopped");
    return true;
}

static void close_handle(uv_handle_t *handle, void *context) {
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static bool run_loop(struct server *server, struct log *log, struct error *error) {
    int failure = uv_loop_init(&server->loop);
    if (failure)
        return error_set(error, ERROR_SYSTEM, "cannot start the loop: %s", uv_strerror(failure));
    handle_signal(server, &server->hang_up, SIGHUP, on_hang_up); // it must not end a slow start
    bool ok = service_open(&server->service, server->options, log, error);
    if (ok) {
        ok = serve(server, error);
        if (server->device_failed)
            return true;
        service_close(&server->service); // before the handles, which workers may still be waking
    }
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    return ok;
}

int server_run(const struct options *options, struct log *log) {
    struct server server = {.options = options};
    uv_random(NULL, NULL, &server.ids, sizeof server.ids, 0, NULL);
    struct error error;
    const bool started = api_key_read(&server.api_key, options->api_key_file, &error) &&
                         run_loop(&server, log, &error);
    if (!started)
        log_event(log, LEVEL_ERROR, "start_failed", "%s", error.message);
    if (server.device_failed) { // threads may be stuck in its driver, and so may exit()
        log_close(log);
        _Exit(EXIT_FAILURE);
    }
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
