// A line on standard error that says what is going on, and for how long. It shows only on a
// terminal, and only once the work has taken a moment.
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct status {
    bool shown;              // standard error is a terminal
    _Atomic double shortest; // for a job; the line shows it while it is finite

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool closing;
    char text[160];
    double began;
    int drawn; // columns
};

// The status must not move until it is closed.
void status_open(struct status *status);
void status_close(struct status *status);

// Also forgets the shortest length. Any thread may call it.
__attribute__((format(printf, 2, 3))) void status_set(struct status *status, const char *format,
                                                      ...);

// Bracket other output to the terminal: the line is wiped, and stays away in between.
void status_hide(struct status *status);
void status_show(struct status *status);
