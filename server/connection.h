// What http.c, which follows a connection through its stages, shares with wire.c, which sends.
#pragma once

#include "server/http.h"

#include <microhttpd.h>
#include <sys/queue.h>

enum stage {
    BETWEEN_CALLS,
    RECEIVING,
    RECEIVED,
    AWAITING, // the reply, with the connection suspended
    SENDING,
    FINISHING, // a reply that probes have begun, with the connection still suspended
    CUT_OFF,   // the reply has been sent around MHD, or there is to be none
};

struct connection {
    struct call call; // first, so that one pointer serves for both
    struct http *http;
    struct MHD_Connection *mhd;
    int socket;
    bool surplus;
    uv_timer_t timeout;
    enum stage stage;
    uint64_t give_up; // on the stage, by uv_now()
    size_t received;
    LIST_ENTRY(connection) link;

    struct http_reply reply; // its status is 0 until there is one
    char headers[1024];      // the reply's: a name and a value for each, all ending in NUL
    size_t headers_size;
    bool headers_lost;

    // For a client that has stopped sending: see http_client_is_gone().
    unsigned looks;
    size_t sent; // of the reply
};

// Gives the reply to MHD.
bool wire_queue_reply(struct connection *connection);

// Where MHD cannot send a reply, the first turns its body into all of it. The second sends what the
// socket takes, and returns whether there is more.
void wire_add_head(struct connection *connection);
bool wire_send_more(struct connection *connection);
