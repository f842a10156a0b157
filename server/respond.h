// Replies, with the headers that go with each kind. Everything here belongs to the loop's thread.
#pragma once

#include "server/server.h"

// `reply.status` is set here, and its body is taken. A failure's type is that of its details.
void respond(struct server *server, struct call *call, enum failure failure, const char *type,
             struct http_reply reply);

void respond_json(struct server *server, struct call *call, enum failure failure,
                  struct buffer body);

// With the reply of a ticket that is done, which it takes.
void respond_with_ticket(struct server *server, struct call *call, struct ticket *ticket);

// Returns false, like error_set().
__attribute__((format(printf, 4, 5))) bool refuse(struct server *server, struct call *call,
                                                  enum failure failure, const char *format, ...);
