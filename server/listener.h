// The daemon's address: listening on it, and asking it for health.
#pragma once

#include "core/base/error.h"

#include <stddef.h>

// Returns a listening descriptor, or -1. `url` gets its address, with the port that it took.
int listener_open(const char *host, int port, char *url, size_t url_size, struct error *error);

// Closing a listener resets the connections that it has made and nobody has accepted. After this
// it makes no more: a client tries again in a second, and is then refused before it sends anything.
void listener_ignore_newcomers(int listener);

bool listener_has_backlog(int listener);

// Fails unless a daemon that listens there is ready.
bool listener_check_health(const char *host, int port, struct error *error);
