#include "tools/tour/status.h"

#include "core/base/clock.h"
#include "core/base/macros.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5, USUAL_WIDTH = 80 };

static void draw(struct status *status) {
    char line[256], best[48] = "";
    const double shortest = status->shortest;
    if (isfinite(shortest))
        snprintf(best, sizeof best, ", shortest so far %.*f", shortest < 1e4 ? 4 : 0, shortest);
    snprintf(line, sizeof line, "%5.1f s  %s%s", clock_now() - status->began, status->text, best);
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const int room = (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1;
    status->drawn = fprintf(stderr, "\r%-*.*s", MIN(status->drawn, room), room, line) - 1;
}

static void wipe(struct status *status) {
    if (status->drawn > 0)
        fputs("\r\033[K", stderr);
    status->drawn = 0;
}

static void *tick(void *context) {
    struct status *status = context;
    pthread_mutex_lock(&status->lock);
    while (!status->closing) {
        const struct timespec next = clock_timespec(clock_now() + 1.0 / TICKS_A_SECOND);
        if (pthread_cond_clockwait(&status->wake, &status->lock, CLOCK_MONOTONIC, &next) != 0)
            draw(status);
    }
    wipe(status);
    pthread_mutex_unlock(&status->lock);
    return NULL;
}

void status_open(struct status *status) {
    *status = (struct status){.shortest = INFINITY,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .wake = PTHREAD_COND_INITIALIZER,
                              .began = clock_now()};
    status->shown = isatty(STDERR_FILENO) && !pthread_create(&status->thread, NULL, tick, status);
}

void status_close(struct status *status) {
    if (!status->shown)
        return;
    pthread_mutex_lock(&status->lock);
    status->closing = true;
    pthread_cond_signal(&status->wake);
    pthread_mutex_unlock(&status->lock);
    pthread_join(status->thread, NULL);
}

void status_set(struct status *status, const char *format, ...) {
    if (!status->shown)
        return;
    pthread_mutex_lock(&status->lock);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->text, sizeof status->text, format, arguments);
    va_end(arguments);
    status->shortest = INFINITY;
    pthread_mutex_unlock(&status->lock);
}

void status_hide(struct status *status) {
    pthread_mutex_lock(&status->lock);
    wipe(status);
}

void status_show(struct status *status) {
    pthread_mutex_unlock(&status->lock);
}
