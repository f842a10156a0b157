#include "core/base/json_guard.h"
#include "server/listener.h"
#include "server/server.h"

#include <malloc.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

// By default each thread's heap may keep tens of megabytes from one large request, at its top,
// where malloc_trim() does not reach: the threshold grows with use, and fast bins put off the
// freeing.
static void keep_heaps_small(void) {
    mallopt(M_MXFAST, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
}

static int complain(const struct error *error, const char *advice, int status) {
    fprintf(stderr, "tourd: %s%s\n", error->message, advice);
    return status;
}

int main(int argc, char **argv) {
    struct options options;
    struct error error;
    if (!options_read(&options, argc, argv, &error)) // Docker keeps status 2 for itself
        return complain(&error, "; see tourd --help", options.check_health ? 1 : EXIT_USAGE);
    if (options.help) {
        options_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (options.version) {
        puts("tourd " TOUR_VERSION);
        return EXIT_SUCCESS;
    }
    signal(SIGPIPE, SIG_IGN);
    if (options.check_health)
        return listener_check_health(options.host, options.port, &error)
                   ? EXIT_SUCCESS
                   : complain(&error, "", EXIT_FAILURE);
    keep_heaps_small();
    json_object_seed(0); // while there is one thread
    json_guard_install();
    struct log *log = log_open(&error);
    if (!log)
        return complain(&error, "", EXIT_FAILURE);
    int status = server_run(&options, log);
    log_close(log);
    return status;
}
