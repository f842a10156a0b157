// Tells systemd how the daemon is. Under any other supervisor this does nothing.
#pragma once

#include <uv.h>

void supervisor_tell_ready(void);
void supervisor_tell_reloading(void);
void supervisor_tell_stopping(void);

// Feeds the watchdog, if there is one, for as long as the timer runs.
void supervisor_feed_watchdog(uv_timer_t *timer);
