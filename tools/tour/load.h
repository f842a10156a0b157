// Sends requests side by side, one thread to a connection, and times the replies.
#pragma once

#include "tools/tour/client.h"

enum { MAX_CONNECTIONS = 4096, STATUSES = 1000 };

struct load {
    const struct client *client;
    const struct body *bodies; // which take turns
    int body_count;
    int connections, requests;
    double seconds, timeout;
    double rate; // requests a second, or 0 for each connection to send as soon as it has its reply
};

struct tally {
    double seconds;
    long requests;
    long statuses[STATUSES]; // [0] counts the requests that got no reply
    long cut_short;          // replies that say that the time limit ended the search
    struct error failure;    // why one request got no reply
    struct buffer latencies; // of the replies with status 200: seconds, as sorted doubles
};

// It ends early at Ctrl-C. The tally starts as {0}, and the caller frees its buffer.
bool load_run(const struct load *load, struct tally *tally, struct error *error);
