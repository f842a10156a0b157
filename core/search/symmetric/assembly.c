#include "core/search/symmetric/assembly.h"

#include "core/base/macros.h"
#include "core/search/union_find.h"

static int (*new_pairs(int count, struct arena *arena))[2] {
    return arena_alloc(arena, count, sizeof(int[2]));
}

struct assembly assembly_new(int room, struct meter *meter, struct arena *arena) {
    return (struct assembly){.meter = meter,
                             .loop_nodes = ARENA_NEW(arena, int, 2 * room),
                             .loop_start = ARENA_NEW(arena, int, room),
                             .to = new_pairs(room, arena),
                             .touched = ARENA_NEW(arena, int, room),
                             .unused = {new_pairs(room, arena), new_pairs(room, arena)},
                             .path_place = new_pairs(room, arena),
                             .path = ARENA_NEW(arena, int, 2 * room + 1),
                             .cuts = ARENA_NEW(arena, int, room),
                             .leader = ARENA_NEW(arena, int, room),
                             .size = ARENA_NEW(arena, int, room),
                             .members = ARENA_NEW(arena, int, room),
                             .is_touched = ARENA_NEW(arena, bool, room),
                             .is_member = ARENA_NEW(arena, bool, room)};
}

static void list_own_edges(int unused[2], const struct ring *own, const struct ring *other,
                           int node) {
    unused[0] = ring_joins(other, node, own->next[node]) ? NO_NODE : own->next[node];
    unused[1] = ring_joins(other, node, own->prev[node]) ? NO_NODE : own->prev[node];
}

static int take_edge(int (*unused)[2], int node, struct random *random) {
    int side =
        unused[node][0] == NO_NODE || (unused[node][1] != NO_NODE && random_below(random, 2));
    int to = unused[node][side];
    unused[node][side] = unused[to][unused[to][1] == node] = NO_NODE;
    return to;
}

// Walks the parents' edges by turns, and cuts off a loop whenever the walk meets itself in step.
static void trace_loops(struct assembly *a, int start, struct random *random) {
    a->path[0] = start;
    a->path_place[start][0] = 0;
    for (int end = 0; end > 0 || MAX(a->unused[0][start][0], a->unused[0][start][1]) != NO_NODE;) {
        int node = take_edge(a->unused[end % 2], a->path[end], random);
        a->path[++end] = node;
        int first = a->path_place[node][end % 2];
        if (first == NO_NODE) {
            a->path_place[node][end % 2] = end;
            continue;
        }
        int *out = a->loop_nodes + a->loop_start[a->loop_count];
        for (int i = first; i < end; i++)
            *out++ = a->path[i + first % 2];
        a->loop_start[++a->loop_count] = (int)(out - a->loop_nodes);
        while (--end > first)
            a->path_place[a->path[end]][end % 2] = NO_NODE;
    }
    a->path_place[start][0] = NO_NODE;
}

void assembly_begin(struct assembly *a, const struct ring *base, const struct ring *donor,
                    struct random *random) {
    const int n = a->ranking->graph->n;
    a->base = base;
    a->loop_count = 0;
    int different = 0;
    for (int node = 0; node < n; node++) {
        a->to[node][0] = base->prev[node];
        a->to[node][1] = base->next[node];
        a->members[different] = node;
        different += !((int)ring_joins(donor, node, base->prev[node]) &
                       ring_joins(donor, node, base->next[node]));
    }
    for (const int *node = a->members; node < a->members + different; node++) {
        list_own_edges(a->unused[0][*node], base, donor, *node);
        list_own_edges(a->unused[1][*node], donor, base, *node);
        a->path_place[*node][0] = a->path_place[*node][1] = NO_NODE;
    }
    for (int i = 0; i < different; i++)
        trace_loops(a, a->members[i], random);
    meter_add(a->meter, n + 8 * different);
}

// Runs over a loop's nodes in pairs: the base joins at[0] to at[1], and the donor at[1] to
// NEXT_TURN.
#define FOR_EACH_TURN(assembly, loop)                                                              \
    for (const int *first = (assembly)->loop_nodes + (assembly)->loop_start[loop],                 \
                   *end = (assembly)->loop_nodes + (assembly)->loop_start[(loop) + 1],             \
                   *at = first;                                                                    \
         at < end; at += 2)
#define NEXT_TURN (at + 2 < end ? at[2] : *first)

// What taking a loop saves, before any subtours are joined.
static int64_t loop_gain(const struct assembly *a, int loop) {
    const struct graph *graph = a->ranking->graph;
    int64_t gain = 0;
    FOR_EACH_TURN (a, loop)
        gain += graph_cost(graph, at[0], at[1]) - graph_cost(graph, at[1], NEXT_TURN);
    return gain;
}

static void relink(struct assembly *a, int node, int old, int new) {
    if (!a->is_touched[node]) {
        a->is_touched[node] = true;
        a->touched[a->touched_count++] = node;
    }
    a->to[node][a->to[node][0] != old] = new;
}

// The cuts split the base into pieces. Piece i ends at cut i, and the first runs over the base's
// end.
static int piece_of(const struct assembly *a, int cuts, int node) {
    int low = 0;
    for (int place = a->base->place[node], span = cuts + 1; span > 1; span -= span / 2)
        low += a->cuts[low + span / 2 - 1] < place ? span / 2 : 0;
    return low == cuts ? 0 : low;
}

static bool unite(struct assembly *a, int cuts, int one, int other) {
    one = find_leader(a->leader, piece_of(a, cuts, one));
    other = find_leader(a->leader, piece_of(a, cuts, other));
    if (one != other) {
        a->leader[one] = other;
        a->size[other] += a->size[one];
    }
    return one != other;
}

// Returns the number of cuts, or 0 if the loops do not fit the base.
static int swap_edges(struct assembly *a, const int *loops, int count) {
    const struct ring *base = a->base;
    int cuts = 0;
    for (int i = 0; i < count; i++) {
        FOR_EACH_TURN (a, loops[i]) {
            if (!ring_joins(base, at[0], at[1]) || ring_joins(base, at[1], NEXT_TURN))
                return 0;
            relink(a, at[0], at[1], NO_NODE);
            relink(a, at[1], at[0], NO_NODE);
            int cut = base->place[base->next[at[0]] == at[1] ? at[0] : at[1]], place = cuts++;
            for (; place > 0 && a->cuts[place - 1] > cut; place--)
                a->cuts[place] = a->cuts[place - 1];
            a->cuts[place] = cut;
        }
    }
    for (int i = 0; i < count; i++) {
        FOR_EACH_TURN (a, loops[i]) {
            relink(a, at[1], NO_NODE, NEXT_TURN);
            relink(a, NEXT_TURN, NO_NODE, at[1]);
        }
    }
    meter_add(a->meter, cuts * (20 + cuts / 8));
    return cuts;
}

// Edges u–u2 and v–v2 give way to u–v and u2–v2.
struct exchange {
    int64_t gain;
    int u, u2, v, v2;
};

static void weigh_exchanges(const struct assembly *a, int u, const struct choice *choice,
                            struct exchange *best) {
    const struct ranking *ranking = a->ranking;
    const struct graph *graph = ranking->graph;
    const int v = choice->node;
    const int64_t joining = choice->cost - ranking->price[u] - ranking->price[v];
    const int64_t at_v[] = {graph_cost(graph, v, a->to[v][0]), graph_cost(graph, v, a->to[v][1])};
    for (int i = 0; i < 2; i++) {
        const int u2 = a->to[u][i];
        const int64_t open = graph_cost(graph, u, u2) - joining;
        for (int k = 0; k < 2; k++) {
            const int v2 = a->to[v][k];
            int64_t gain = open + at_v[k] - graph_cost(graph, u2, v2);
            if (gain > best->gain && !graph_is_fixed(graph, u, u2) && !graph_is_fixed(graph, v, v2))
                *best = (struct exchange){gain, u, u2, v, v2};
        }
    }
}

// The best way to join the subtour through `start` to another.
static struct exchange best_exchange(struct assembly *a, int start) {
    int count = 0;
    for (int node = start, before = a->to[start][0]; !a->is_member[node];) {
        a->is_member[a->members[count++] = node] = true;
        int next = a->to[node][0] + a->to[node][1] - before;
        before = node;
        node = next;
    }
    struct exchange best = {.gain = INT64_MIN};
    for (int i = 0; i < count; i++) {
        const struct choice *choices = a->ranking->choices[a->members[i]];
        for (int k = 0; k < RANKED && choices[k].node != NO_NODE; k++)
            if (!a->is_member[choices[k].node])
                weigh_exchanges(a, a->members[i], &choices[k], &best);
    }
    for (int i = 0; i < count; i++)
        a->is_member[a->members[i]] = false;
    meter_add(a->meter, 10 * count);
    return best;
}

int64_t assembly_child(struct assembly *a, const int *loops, int count) {
    const int n = a->ranking->graph->n, cuts = swap_edges(a, loops, count);
    if (cuts == 0)
        return INT64_MIN;
    for (int i = 0; i < cuts; i++) {
        a->leader[i] = i;
        a->size[i] = a->cuts[i] - (i ? a->cuts[i - 1] : a->cuts[cuts - 1] - n);
    }
    int subtours = cuts;
    int64_t gain = 0;
    for (int i = 0; i < count; i++) {
        gain += loop_gain(a, loops[i]);
        FOR_EACH_TURN (a, loops[i])
            subtours -= unite(a, cuts, at[1], NEXT_TURN);
    }
    for (; subtours > 1; subtours--) {
        int smallest = find_leader(a->leader, 0);
        for (int i = 0; i < cuts; i++)
            if (a->leader[i] == i && a->size[i] < a->size[smallest])
                smallest = i;
        const struct exchange x = best_exchange(a, a->base->order[a->cuts[smallest]]);
        if (x.gain == INT64_MIN)
            return INT64_MIN;
        relink(a, x.u, x.u2, x.v);
        relink(a, x.u2, x.u, x.v2);
        relink(a, x.v, x.v2, x.u);
        relink(a, x.v2, x.v, x.u2);
        unite(a, cuts, x.u, x.v);
        gain += x.gain;
    }
    return gain;
}

void assembly_reset(struct assembly *a) {
    while (a->touched_count > 0) {
        int node = a->touched[--a->touched_count];
        a->is_touched[node] = false;
        a->to[node][0] = a->base->prev[node];
        a->to[node][1] = a->base->next[node];
    }
}

void assembly_keep(struct assembly *a, struct ring *ring, int64_t gain) {
    const int n = a->ranking->graph->n;
    for (const int *node = a->touched; node < a->touched + a->touched_count; node++) {
        ring->prev[*node] = a->to[*node][0];
        ring->next[*node] = a->to[*node][1];
    }
    ring_orient(ring, n);
    ring->length -= gain;
    assembly_reset(a);
    meter_add(a->meter, n);
}

static void try_loops(struct assembly *a, struct ring *best, const int *loops, int count) {
    int64_t gain = 0;
    for (int i = 0; i < count; i++)
        gain += loop_gain(a, loops[i]);
    gain = gain > 0 ? assembly_child(a, loops, count) : 0;
    if (gain > 0)
        assembly_keep(a, best, gain);
    else
        assembly_reset(a);
}

void assembly_merge(struct assembly *a, struct ring *best, struct ring *other,
                    struct random *random) {
    const bool overtaken = other->length <= best->length;
    struct ring *base = overtaken ? other : best;
    assembly_begin(a, base, overtaken ? best : other, random);
    // Loops that share a node make one partition. The scratch of the tracing is free by now.
    int *partition = a->path, *loops = a->path + a->loop_count, (*owner)[2] = a->path_place;
    for (int loop = 0; loop < a->loop_count; loop++) {
        partition[loop] = loop;
        for (int i = a->loop_start[loop]; i < a->loop_start[loop + 1]; i++) {
            int *seen = &owner[a->loop_nodes[i]][0];
            if (*seen != NO_NODE)
                partition[find_leader(partition, *seen)] = loop;
            *seen = loop;
        }
    }
    for (int last = 0; last < a->loop_count && !a->meter->spent; last++) {
        int count = 0;
        for (int loop = 0; partition[last] == last && loop <= last; loop++)
            if (find_leader(partition, loop) == last)
                loops[count++] = loop;
        if (count > 1)
            try_loops(a, base, loops, count);
    }
    for (int loop = 0; loop < a->loop_count && !a->meter->spent; loop++)
        try_loops(a, base, &loop, 1);
    if (overtaken)
        ring_set(best, a->ranking->graph, base->order);
}
