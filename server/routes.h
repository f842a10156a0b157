// What each request gets: the table of routes, and who is let into the queue.
#pragma once

#include "server/server.h"

struct http_handlers routes_handlers(struct server *server);
