// Edge assembly. The edges in which two cycles differ fall into loops that alternate between the
// two. A child is the first cycle with the second's edges of some loops, and with any subtours that
// this leaves joined up again as cheaply as can be.
#pragma once

#include "core/base/random.h"
#include "core/search/meter.h"
#include "core/search/ring.h"
#include "core/search/symmetric/ranking.h"

// One to a thread.
struct assembly {
    const struct ranking *ranking;
    struct meter *meter;
    const struct ring *base;

    int loop_count;
    int *loop_nodes; // [2 * n]: in each loop, the base's edges join nodes 0 and 1, 2 and 3, …
    int *loop_start; // [loop_count + 1]

    int (*to)[2]; // [n]: the child
    int *touched; // [n]: the nodes at which it may differ from the base
    int touched_count;

    // Scratch, each [n] or [2 * n]
    int (*unused[2])[2], (*path_place)[2], *path;
    int *cuts, *leader, *size, *members;
    bool *is_touched, *is_member;
};

// For graphs of up to `room` nodes. The caller checks the arena for failure.
struct assembly assembly_new(int room, struct meter *meter, struct arena *arena);

// Finds the loops, and makes the child equal to the base. Set `ranking` first.
void assembly_begin(struct assembly *assembly, const struct ring *base, const struct ring *donor,
                    struct random *random);

// Makes the child of these loops, and returns by how much it is shorter than the base: INT64_MIN if
// it is no cycle. Follow it with assembly_reset() or assembly_keep().
int64_t assembly_child(struct assembly *assembly, const int *loops, int count);

void assembly_reset(struct assembly *assembly);

// Turns the base, which is `ring`, into the child. Loops that no longer fit it give no child.
void assembly_keep(struct assembly *assembly, struct ring *ring, int64_t gain);

// Makes `best` at least as short as either cycle, by taking the better of their separate
// differences. `other` is left as some cycle.
void assembly_merge(struct assembly *assembly, struct ring *best, struct ring *other,
                    struct random *random);
