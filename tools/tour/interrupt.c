#include "tools/tour/interrupt.h"

#include "core/base/clock.h"

#include <signal.h>

// A handler can reach nothing but globals.
static atomic_bool cancelled;
static atomic_int caught;

static void note_signal(int signal) {
    caught = signal;
    cancelled = true;
}

void interrupt_catch(void) {
    const struct sigaction once = {.sa_handler = note_signal,
                                   .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
}

int interrupt_signal(void) {
    return caught;
}

struct budget interrupt_budget(double seconds) {
    return (struct budget){.deadline = clock_now() + seconds, .cancel = &cancelled};
}
