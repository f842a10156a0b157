#include "core/search/symmetric/kopt.h"

#include "core/search/symmetric/order.h"

enum { TWO_LEVEL_FROM = 4000 };

// A node's two edges, in no order. The search of a step never needs to know the cycle's direction.
struct joint {
    int64_t cost[2];
    int to[2];
    bool barred[2]; // it is fixed, or the step in hand has removed it
    bool fresh[2];  // the chain in hand has added it
    bool queued;
};

struct kopt {
    const struct ranking *ranking;
    struct kopt_options options;
    struct order order;
    struct joint *joints; // [n]
    int *queue;           // [n], a ring
    int head, waiting;
    int64_t work;

    struct move step; // in the making
    struct move best; // the open step with the highest score
    int64_t score;    // its gain; or if `homing`, that of closing the chain after it
    bool homing;
    int64_t gain;                 // of `best`, or of `step` once it closes with a gain
    struct move chain[MAX_DEPTH]; // the undo log
    int depth;
};

struct kopt *kopt_new(int room, struct arena *arena) {
    struct kopt *kopt = ARENA_NEW(arena, struct kopt, 1);
    if (kopt) {
        kopt->joints = ARENA_NEW(arena, struct joint, room);
        kopt->queue = ARENA_NEW(arena, int, room);
        order_open(&kopt->order, room, arena);
    }
    return kopt;
}

static inline void bar(struct kopt *kopt, int node, int side, bool barred) {
    struct joint *near = &kopt->joints[node], *far = &kopt->joints[near->to[side]];
    near->barred[side] = far->barred[far->to[1] == node] = barred;
}

typedef bool extension(struct kopt *kopt, int64_t gain);

// Adds an edge at the step's open end, and removes one more, which is number `edges`. `gain` is
// what the chain has removed less what it has added, and must stay above 0. Returns true once the
// step closes into a shorter cycle.
static inline __attribute__((always_inline)) bool extend(struct kopt *kopt, int64_t gain, int edges,
                                                         extension *deeper) {
    const struct ranking *ranking = kopt->ranking;
    int *t = kopt->step.t;
    const int base = t[0], from = t[2 * edges - 3];
    const struct joint *open = &kopt->joints[from];
    kopt->work += 10;
    for (const struct choice *c = ranking->choices[from];
         c < ranking->choices[from] + kopt->options.breadth; c++) {
        if (c->cost >= gain || c->node == open->to[0] || c->node == open->to[1])
            continue;
        const struct joint *joint = &kopt->joints[c->node];
        t[2 * edges - 2] = c->node;
        for (int side = 0; side < 2; side++) {
            const int end = t[2 * edges - 1] = joint->to[side];
            const int64_t open_gain = gain - c->cost + joint->cost[side];
            if (joint->barred[side] || open_gain <= ranking->cheapest[end])
                continue;
            const int64_t closed_gain =
                end == base ? 0 : open_gain - priced_cost(ranking, end, base);
            const int64_t score = kopt->homing ? closed_gain : open_gain;
            const bool record =
                !deeper && score > kopt->score && !joint->fresh[side] && end != base;
            if ((closed_gain > 0 || record) && order_allows(&kopt->order, t, edges)) {
                kopt->step.edges = edges;
                kopt->best = kopt->step;
                kopt->score = score;
                kopt->gain = closed_gain > 0 ? closed_gain : open_gain;
                if (closed_gain > 0)
                    return true;
            }
            if (deeper) {
                bar(kopt, c->node, side, true);
                bool closed = deeper(kopt, open_gain);
                bar(kopt, c->node, side, false);
                if (closed)
                    return true;
            }
        }
    }
    return false;
}

static bool third_edge(struct kopt *kopt, int64_t gain) {
    return extend(kopt, gain, 3, NULL);
}

static bool second_edge(struct kopt *kopt, int64_t gain) {
    return extend(kopt, gain, 2, third_edge);
}

static void attach(struct kopt *kopt, int node, int to, int64_t cost, bool fresh) {
    struct joint *joint = &kopt->joints[node];
    int side = joint->to[0] != NO_NODE;
    joint->to[side] = to;
    joint->cost[side] = cost;
    joint->fresh[side] = fresh;
}

static void apply(struct kopt *kopt, const struct move *move, bool fresh) {
    const int *t = move->t, ends = 2 * move->edges;
    order_move(&kopt->order, move);
    for (int i = 0; i < ends; i++) {
        struct joint *joint = &kopt->joints[t[i]];
        joint->to[joint->to[1] == t[i ^ 1]] = NO_NODE;
    }
    for (int i = 1; i < ends; i += 2) {
        int a = t[i], b = t[i + 1 < ends ? i + 1 : 0];
        int64_t cost = priced_cost(kopt->ranking, a, b);
        attach(kopt, a, b, cost, fresh);
        attach(kopt, b, a, cost, fresh);
    }
    kopt->work += kopt->order.two_level ? 500 : 60;
}

// The added edges of a sequential move, read from its second node on, make its inverse.
static void undo_chain(struct kopt *kopt) {
    while (kopt->depth > 0) {
        const struct move *done = &kopt->chain[--kopt->depth];
        struct move back = {.edges = done->edges};
        for (int i = 0; i < 2 * done->edges; i++)
            back.t[i] = done->t[i + 1 < 2 * done->edges ? i + 1 : 0];
        apply(kopt, &back, false);
    }
}

static void enqueue(struct kopt *kopt, int node) {
    if (kopt->joints[node].queued)
        return;
    kopt->joints[node].queued = true;
    int place = kopt->head + kopt->waiting++;
    kopt->queue[place < kopt->order.n ? place : place - kopt->order.n] = node;
}

static void keep_chain(struct kopt *kopt) {
    for (; kopt->depth > 0; kopt->depth--) {
        const struct move *move = &kopt->chain[kopt->depth - 1];
        for (int i = 0; i < 2 * move->edges; i++) {
            kopt->joints[move->t[i]].fresh[0] = kopt->joints[move->t[i]].fresh[1] = false;
            enqueue(kopt, move->t[i]);
        }
    }
}

// Returns the gain of a chain that begins by removing this edge, or 0 with the cycle as it was.
static int64_t try_chain(struct kopt *kopt, int base, int end) {
    // After a long edge a chain can afford any step, and would wander off.
    kopt->homing =
        rank_of(kopt->ranking, base, end) == RANKED && rank_of(kopt->ranking, end, base) == RANKED;
    for (int64_t gain = priced_cost(kopt->ranking, base, end);;) {
        const int side = kopt->joints[base].to[1] == end;
        kopt->step.t[0] = base;
        kopt->step.t[1] = end;
        kopt->score = INT64_MIN;
        bar(kopt, base, side, true);
        bool closed = second_edge(kopt, gain);
        bar(kopt, base, side, false);
        if (!closed && (kopt->score == INT64_MIN || kopt->depth + 1 == kopt->options.depth)) {
            undo_chain(kopt);
            return 0;
        }
        apply(kopt, &kopt->best, true);
        kopt->chain[kopt->depth++] = kopt->best;
        if (closed) {
            keep_chain(kopt);
            return kopt->gain;
        }
        gain = kopt->gain;
        end = kopt->best.t[2 * kopt->best.edges - 1];
    }
}

static bool is_guide_edge(const struct ring *guide, int a, int b) {
    return guide && ring_joins(guide, a, b);
}

static void load(struct kopt *kopt, const int *cycle, const struct ring *guide) {
    const struct graph *graph = kopt->ranking->graph;
    const int n = graph->n;
    order_load(&kopt->order, cycle, n, n >= TWO_LEVEL_FROM);
    kopt->head = kopt->waiting = 0;
    for (int i = 0, a = cycle[n - 1]; i < n; a = cycle[i++]) {
        struct joint *from = &kopt->joints[a], *to = &kopt->joints[cycle[i]];
        from->to[1] = cycle[i];
        to->to[0] = a;
        from->cost[1] = to->cost[0] = priced_cost(kopt->ranking, a, cycle[i]);
        from->barred[1] = to->barred[0] = graph_is_fixed(graph, a, cycle[i]);
        from->queued = false;
    }
    for (int i = 0; i < n; i++) {
        const int node = cycle[i], *to = kopt->joints[node].to;
        if (!is_guide_edge(guide, node, to[0]) || !is_guide_edge(guide, node, to[1]))
            enqueue(kopt, node);
    }
    kopt->work = 20 * n;
}

int64_t kopt_improve(struct kopt *kopt, const struct ranking *ranking, struct kopt_options options,
                     int *cycle, struct meter *meter) {
    kopt->ranking = ranking;
    kopt->options = options;
    load(kopt, cycle, options.guide);
    int64_t total = 0;
    while (kopt->waiting > 0 && !meter_add(meter, kopt->work)) {
        const int base = kopt->queue[kopt->head];
        struct joint *joint = &kopt->joints[base];
        kopt->head = kopt->head + 1 < kopt->order.n ? kopt->head + 1 : 0;
        kopt->waiting--;
        kopt->work = 1;
        joint->queued = false;
        const int ends[] = {joint->to[0], joint->to[1]};
        int64_t gain = 0;
        for (int i = 0; i < 2 && gain == 0; i++)
            if (!graph_is_fixed(ranking->graph, base, ends[i]) &&
                !is_guide_edge(options.guide, base, ends[i]))
                gain = try_chain(kopt, base, ends[i]);
        total += gain;
    }
    order_store(&kopt->order, cycle);
    return total;
}
