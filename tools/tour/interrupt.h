// Ctrl-C and SIGTERM, as a request to finish early. A second signal ends the process at once.
#pragma once

#include "core/base/budget.h"

// Until this is called, the first signal ends the process too.
void interrupt_catch(void);

// The signal that has come, or 0. Any thread may ask.
int interrupt_signal(void);

// A budget that ends after so many seconds, or at a signal.
struct budget interrupt_budget(double seconds);
