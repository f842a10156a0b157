#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Seconds on the monotonic clock, which all deadlines use.
static inline double clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(double seconds) {
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))};
}

// Seconds of CPU time that the process has used.
static inline double clock_cpu(void) {
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}
