// The stops of a file, in whichever format, as a problem's instance and ids.
#pragma once

#include "core/formats/reading.h"
#include "proto/problem.h"
#include "proto/settings.h"

// `fields` has the input's settings. The instance is a round trip from stop 0.
bool files_read(struct problem *problem, const struct input *input, enum source source,
                const json_t *fields, const struct reading *reading, struct error *error);
