// JSON text to a jansson tree, within bounds of memory and time.
#pragma once

#include "core/formats/reading.h"
#include "proto/span.h"

// `text` is trimmed. The caller releases the tree. An error points to where the text goes wrong.
json_t *parse_json(struct span text, const struct budget *budget, struct error *error);
