// Values as JSON text.
#pragma once

#include "core/base/buffer.h"
#include "proto/span.h"

void buffer_json(struct buffer *buffer, const json_t *value);

// An object's members as they were written, each with a comma after it, but for those in `skipped`,
// which ends with NULL.
void buffer_json_members(struct buffer *buffer, struct span object, const char *const *skipped);

// A number that reads back exactly, or null if it is not finite.
void buffer_json_real(struct buffer *buffer, double number);

// Text that is not UTF-8 gets a question mark for each byte beyond ASCII.
void buffer_json_string(struct buffer *buffer, const char *text);
