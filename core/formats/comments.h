#pragma once

#include "core/formats/table.h"

// Takes out the rows that begin with # or ## and a space, as KiCad, NumPy and gnuplot write them in
// files that spaces part. One that is the header stays, and loses the mark unless that is a name.
void comments_remove(struct table *table);
