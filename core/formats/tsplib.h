// TSPLIB's problem and tour files.
#pragma once

#include "core/base/buffer.h"
#include "core/formats/reading.h"
#include "core/problem/instance.h"

struct tsplib {
    struct instance instance; // a round trip from the first node
    const char *name;         // one word of printable ASCII, or empty
    const char *metric;       // as replies name it

    // Where to draw the nodes, or NULL. Those of a GEO file are longitudes and latitudes in
    // degrees.
    const struct point *places;
};

// Reads a TSP, an ATSP or an HCP. Of a vehicle routing problem it reads the costs alone. Distances
// in three dimensions, and lists of edges, become a matrix.
bool tsplib_read(const char *text, size_t size, const struct reading *reading, struct tsplib *file,
                 struct error *error);

// Reads the first tour of a file, which must visit each of `n` nodes once, as stops from 0.
int *tsplib_read_tour(const char *text, size_t size, int n, struct arena *arena,
                      struct error *error);

// `name` is the problem's, as above.
void tsplib_write_tour(struct buffer *out, const char *name, const int *tour, int n, double length);
