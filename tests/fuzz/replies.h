#pragma once

#include "proto/reply.h"

// Writes the answer in each format that the input allows, and reads each reply again.
void replies_check(const struct input *input, const struct answer *answer, struct arena *arena);

// The text must be a JSON object in UTF-8, with no key twice. The caller releases it.
json_t *replies_parse(const struct buffer *text);
