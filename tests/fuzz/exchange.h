// A request from its bytes to every reply, for the targets that read problems.
//
// A fuzzer's input begins with any number of these lines, and the rest is the body:
//
//   ?NAME=VALUE   a setting
//   @TEXT         the Content-Type, which overrides the target's format
//   >TEXT         the Accept header
//   !PATH         the body is a file of this name, and the settings are flags
//
// A form feed ends the body, and a TSPLIB tour to start from follows it.
#pragma once

#include "proto/problem.h"

// The stops are enough for the search, which takes over from the exact method.
static const struct limits FUZZ_LIMITS = {.stops = 20, .problems = 3, .time_limit_ms = 60000};

struct input exchange_input(const uint8_t *data, size_t size, enum format format,
                            struct arena *arena);

// The input is refused with a sound message, or it is solved and every reply is sound.
void exchange_check(const struct input *input, struct arena *arena);

void exchange_check_failure(const struct error *error);

// The whole of a target for one format.
int exchange_run(const uint8_t *data, size_t size, enum format format);
