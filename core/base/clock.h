#pragma once

#include <pthread.h>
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

// `seconds` may be INFINITY.
static inline struct timespec clock_timespec(double seconds) {
    seconds = seconds < 1e12 ? seconds : 1e12;
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))};
}

// Seconds of CPU time that the process has used.
static inline double clock_cpu(void) {
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

// A condition whose timed waits end by clock_now().
static inline void clock_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
}
