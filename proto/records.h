// A JSON array of objects as a table, whose header has their keys.
#pragma once

#include "core/formats/reading.h"
#include "core/formats/table.h"
#include "proto/span.h"

// Record i, counting from 1, becomes row i. A value that is no string is kept as it was written.
bool records_read(struct span text, const struct reading *reading, struct table *table,
                  struct error *error);
