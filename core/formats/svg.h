// A tour as a picture, with no script and no outside resources.
#pragma once

#include "core/base/buffer.h"
#include "core/problem/instance.h"

// Past this many, the stops are drawn as one shape, and have no labels.
enum { MAX_LABELLED_STOPS = 5000 };

struct drawing {
    struct instance places; // points, which need not be those that the costs come from
    const int *tour;
    const char *const *labels; // [n], which a viewer shows on hovering; any may be NULL, or all
    const char *caption;
    const char *reply; // kept as the text of <metadata id="reply">
};

void svg_write_tour(struct buffer *out, const struct drawing *drawing);

// UTF-8 as the text of an element or attribute. What XML forbids becomes a space.
void svg_text(struct buffer *out, const char *text);
