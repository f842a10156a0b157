// The routes that tell how the daemon is.
#pragma once

#include "server/server.h"

void status_get_live(struct server *server, struct call *call);
void status_get_ready(struct server *server, struct call *call);
void status_get_metrics(struct server *server, struct call *call);
