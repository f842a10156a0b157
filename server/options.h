// tourd's options: a flag wins over its TOURD_ variable, and that over the default.
#pragma once

#include "proto/problem.h"

#include <stdio.h>

// Strings are those of the arguments or the environment.
struct options {
    const char *host;
    int port;
    const char *weights; // or NULL
    const char *backend, *precision;
    int threads;
    int batch_wait_us;
    int max_queue, max_connections, max_memory_mib, max_body;
    struct limits limits;
    const char *api_key_file, *allow_hosts; // or NULL
    int client_timeout_ms, device_timeout_ms, drain_delay_ms, grace_ms;
    const char *log_requests;
    bool check_health, help, version;
};

bool options_read(struct options *options, int argc, char **argv, struct error *error);

void options_print_help(FILE *out);
