// HTTP through libcurl, which is loaded only here: linking it and the thirty libraries under it
// would double the start-up time of every other command.
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"
#include "proto/settings.h"
#include "proto/span.h"

struct target {
    const char *url; // of the daemon, without a route
    const struct setting *settings;
    int setting_count;
    const char *api_key; // or NULL
};

struct body {
    struct span text;
    enum format format;
};

struct client;
struct connection;

// Open and close a client while the process has one thread. It lives in the arena.
struct client *client_open(const struct target *target, struct arena *arena, struct error *error);
void client_close(struct client *client);

// A connection is kept alive between requests, and belongs to one thread at a time.
struct connection *connection_open(const struct client *client, struct error *error);
void connection_close(struct connection *connection);

// Posts to /solve, and returns the status. The reply lasts until the next call. If no whole reply
// comes within `timeout` seconds, it returns 0 and sets the error.
int connection_post(struct connection *connection, const struct body *body, double timeout,
                    struct span *reply, struct error *error);
