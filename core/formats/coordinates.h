#pragma once

#include "core/formats/sheet.h"

// Gives a sheet whose rows are known its points, its metric and its decimal mark.
bool coordinates_read(struct sheet *sheet, const struct table_options *options,
                      const struct reading *reading, struct error *error);
