// The daemon: its state, which belongs to the loop's thread, and its life from start to stop.
#pragma once

#include "core/base/random.h"
#include "server/queue.h"
#include "server/reload.h"

// It goes through them in order, and serves every request that reaches it until the last.
enum server_state {
    SERVING,
    LEAVING,   // it is no longer ready, and each reply closes its connection
    CLOSING,   // its listener makes no more connections
    DRAINING,  // its listener is closed
    CANCELLED, // the grace period is over, and work is cut short
};

struct server {
    const struct options *options;
    struct api_key api_key;
    enum server_state state;
    double state_ends; // on clock_now()
    bool signalled, device_failed;
    struct random ids; // of requests
    struct service service;
    struct queue queue;
    struct reload reload;
    int listener, max_connections;
    struct http *http;
    uv_loop_t loop;
    uv_signal_t terminate, interrupt, hang_up;
    uv_timer_t stopping, watchdog;
    uv_prepare_t device_check;
};

// Serves until SIGTERM, SIGINT or the failure of the device, and returns the exit status. After
// such a failure it closes the log and ends the process itself.
int server_run(const struct options *options, struct log *log);
