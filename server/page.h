// The page for trying the daemon in a browser.
#pragma once

#include "proto/span.h"

// The files of page/ as one text, which lasts as long as the program.
struct span page_text(void);

// The Content-Security-Policy to send with it: its own script and style alone run, and it can talk
// to the daemon alone.
extern const char PAGE_POLICY[];
