// Makes jansson safe when memory runs out.
//
// Its parser overlooks some failed allocations, and then crashes or reads the wrong text. So none
// fails under it: the guard jumps out of the parser instead, and frees what that had allocated. The
// rest of jansson reports a failure with NULL, which a caller may take for bad input.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// Call it while there is one thread. Without it, the functions below are jansson's own.
void json_guard_install(void);

// As json_loadb() and json_load_callback(), whose `read` must not use jansson.
json_t *json_guard_load(const char *text, size_t size, size_t flags, json_error_t *fault);
json_t *json_guard_load_from(json_load_callback_t read, void *source, size_t flags,
                             json_error_t *fault);

// How many of jansson's allocations have failed on this thread. If that changes over a piece of
// work, its result is not to be trusted.
unsigned json_guard_failures(void);
