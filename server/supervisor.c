#include "server/supervisor.h"

#include "core/base/clock.h"

#include <systemd/sd-daemon.h>

void supervisor_tell_ready(void) {
    sd_notify(0, "READY=1");
}

void supervisor_tell_reloading(void) {
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%.0f", 1e6 * clock_now());
}

void supervisor_tell_stopping(void) {
    sd_notify(0, "STOPPING=1");
}

static void on_feeding_time(uv_timer_t *timer) {
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

// Three times a period, so that one late message does not matter.
void supervisor_feed_watchdog(uv_timer_t *timer) {
    uint64_t microseconds = 0;
    if (sd_watchdog_enabled(0, &microseconds) > 0)
        uv_timer_start(timer, on_feeding_time, 0, microseconds / 3000 + 1);
}
