#include "core/search/asymmetric/chain.h"

#include "core/base/macros.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_STEPS = 5,
    MAX_BREADTH = 3,   // first steps that are followed up; of later ones, only the best is
    KICK_STRETCH = 30, // nodes at most
};

// A stretch of the cycle, by places that count from the path's start. It runs backwards if
// first > last.
struct piece {
    int first, last;
    int before;   // nodes on the path before it
    int64_t skew; // of the path up to its first node
};

// A move is worked out on such a list, and the cycle changes only once it is known to gain.
struct path {
    int count;
    struct piece pieces[2 * MAX_STEPS + 2];
};

// Where the path is cut, by indices along it: just before `first` and before `second`, to swap the
// stretch between with the rest; or, with no `second`, to reverse all from `first` on.
struct step {
    int first, second;
    int end;      // the node that the path then ends with
    int64_t gain; // the cycle's length less the path's
    int64_t promise;
};

// The skew of a stretch is how much more it costs backwards.
struct cycle {
    int64_t length;
    int *order;         // [n]
    int *place;         // [node]
    int64_t *skew;      // [n + 1] of the stretch up to each place
    int64_t (*legs)[2]; // [node]: the cost of the leg from it, and of that leg backwards
};

struct chainer {
    const struct graph *graph;
    const struct candidates *candidates;
    struct meter *meter;
    struct cycle cycle, kept;
    int *spare; // [n]
    int *queue; // [n] the nodes to start moves from, as a ring buffer
    bool *queued;
    int queue_first, queue_count;
    int origin; // the place of the path's start
};

static struct cycle cycle_new(int n, struct arena *arena) {
    return (struct cycle){.order = ARENA_NEW(arena, int, n),
                          .place = ARENA_NEW(arena, int, n),
                          .skew = ARENA_NEW(arena, int64_t, n + 1),
                          .legs = arena_alloc(arena, n, sizeof(int64_t[2]))};
}

static void cycle_copy(struct cycle *to, const struct cycle *from, int n) {
    to->length = from->length;
    memcpy(to->order, from->order, n * sizeof *to->order);
    memcpy(to->place, from->place, n * sizeof *to->place);
    memcpy(to->skew, from->skew, (n + 1) * sizeof *to->skew);
    memcpy(to->legs, from->legs, n * sizeof *to->legs);
}

struct chainer *chainer_new(const struct graph *graph, const struct candidates *candidates,
                            struct meter *meter, struct arena *arena) {
    struct chainer *chainer = ARENA_NEW(arena, struct chainer, 1);
    if (chainer)
        *chainer = (struct chainer){.graph = graph,
                                    .candidates = candidates,
                                    .meter = meter,
                                    .cycle = cycle_new(graph->n, arena),
                                    .kept = cycle_new(graph->n, arena),
                                    .spare = ARENA_NEW(arena, int, graph->n),
                                    .queue = ARENA_NEW(arena, int, graph->n),
                                    .queued = ARENA_NEW(arena, bool, graph->n)};
    return chainer;
}

static inline int wrap(int place, int n) {
    return place < n ? place : place - n;
}

static void wake(struct chainer *chainer, int node) {
    if (chainer->queued[node])
        return;
    chainer->queued[node] = true;
    chainer->queue[wrap(chainer->queue_first + chainer->queue_count++, chainer->graph->n)] = node;
}

static inline int node_at(const struct chainer *chainer, int place) {
    return chainer->cycle.order[wrap(chainer->origin + place, chainer->graph->n)];
}

static inline int64_t skew_at(const struct chainer *chainer, int place) {
    int n = chainer->graph->n, at = chainer->origin + place;
    return at < n ? chainer->cycle.skew[at] : chainer->cycle.skew[at - n] + chainer->cycle.skew[n];
}

static void set_leg(struct chainer *chainer, int from, int to) {
    chainer->cycle.legs[from][0] = leg_cost(chainer->graph, from, to);
    chainer->cycle.legs[from][1] = leg_cost(chainer->graph, to, from);
}

static void index_cycle(struct cycle *cycle, int n) {
    int64_t length = 0, backwards = 0;
    for (int place = 0; place < n; place++) {
        int node = cycle->order[place];
        cycle->place[node] = place;
        length += cycle->legs[node][0];
        backwards += cycle->legs[node][1];
        cycle->skew[place + 1] = backwards - length;
    }
    cycle->length = length;
}

static void close_path(struct chainer *chainer, const struct path *path) {
    int n = chainer->graph->n;
    int *order = chainer->spare;
    for (int i = 0; i < path->count; i++) {
        struct piece piece = path->pieces[i];
        int *out = order + piece.before;
        if (piece.first <= piece.last) {
            int from = wrap(chainer->origin + piece.first, n), count = piece.last - piece.first + 1;
            int straight = MIN(count, n - from);
            memcpy(out, chainer->cycle.order + from, straight * sizeof *out);
            memcpy(out + straight, chainer->cycle.order, (count - straight) * sizeof *out);
        }
        for (int place = piece.first; piece.first > piece.last && place >= piece.last; place--) {
            *out++ = node_at(chainer, place);
            if (place > piece.last)
                set_leg(chainer, out[-1], node_at(chainer, place - 1));
        }
        int tail = node_at(chainer, piece.last);
        int head = node_at(chainer, path->pieces[wrap(i + 1, path->count)].first);
        set_leg(chainer, tail, head);
        wake(chainer, tail);
        wake(chainer, head);
    }
    chainer->spare = chainer->cycle.order;
    chainer->cycle.order = order;
    index_cycle(&chainer->cycle, n);
    meter_add(chainer->meter, n / 2);
}

// Adds the nodes of `path` from index `first` to `last`, which may run backwards.
static void append(const struct chainer *chainer, struct path *result, const struct path *path,
                   int first, int last) {
    int low = MIN(first, last), high = MAX(first, last);
    for (int i = 0; i < path->count; i++) {
        struct piece piece = path->pieces[first <= last ? i : path->count - 1 - i];
        int from = MAX(low - piece.before, 0);
        int to = MIN(high - piece.before, abs(piece.last - piece.first));
        if (from > to)
            continue;
        int sign = piece.first <= piece.last ? 1 : -1;
        struct piece part = {.first = piece.first + sign * (first <= last ? from : to),
                             .last = piece.first + sign * (first <= last ? to : from)};
        if (result->count) {
            struct piece previous = result->pieces[result->count - 1];
            int tail = node_at(chainer, previous.last), head = node_at(chainer, part.first);
            part.before = previous.before + abs(previous.last - previous.first) + 1;
            part.skew = previous.skew + skew_at(chainer, previous.last) -
                        skew_at(chainer, previous.first) + leg_cost(chainer->graph, head, tail) -
                        leg_cost(chainer->graph, tail, head);
        }
        result->pieces[result->count++] = part;
    }
}

static void take_step(const struct chainer *chainer, const struct path *path, struct step step,
                      struct path *result) {
    int last = chainer->graph->n - 1;
    result->count = 0;
    append(chainer, result, path, 0, step.first - 1);
    if (step.second) {
        append(chainer, result, path, step.second, last);
        append(chainer, result, path, step.first, step.second - 1);
    } else {
        append(chainer, result, path, last, step.first);
    }
}

// A leg of the path, which a step may drop.
struct cut {
    int index; // of its head, or 0 if the move has added the leg and must keep it
    int other; // its far end
    int64_t cost;
    int64_t skew; // of the path up to its head
};

// The leg that enters a node, or the one that leaves it.
static inline struct cut cut_at(const struct chainer *chainer, const struct path *path, int node,
                                bool leaving) {
    int n = chainer->graph->n;
    int place = wrap(chainer->cycle.place[node] - chainer->origin + n, n);
    const struct piece *piece = path->pieces;
    while ((int64_t)(place - piece->first) * (place - piece->last) > 0)
        piece++;
    if (place == (leaving ? piece->last : piece->first))
        return (struct cut){0};
    bool backwards = piece->first > piece->last;
    int beside = leaving != backwards ? place + 1 : place - 1, other = node_at(chainer, beside);
    return (struct cut){.index = piece->before + abs(place - piece->first) + leaving,
                        .other = other,
                        .cost = chainer->cycle.legs[beside > place ? node : other][backwards],
                        .skew = leaving ? piece->skew + skew_at(chainer, beside) -
                                              skew_at(chainer, piece->first)
                                        : 0};
}

// The steps from one path: the most promising few, or the first that closes with a gain.
struct choice {
    int start;
    int count, breadth;
    struct step steps[MAX_BREADTH];
};

// Returns whether closing the path after the step gains.
static inline bool weigh(const struct chainer *chainer, struct choice *choice, struct step step) {
    step.promise = step.gain - chainer->candidates->leave[step.end] -
                   chainer->candidates->enter[choice->start];
    if (step.promise <= 0)
        return false;
    if (step.gain > leg_cost(chainer->graph, step.end, choice->start)) {
        choice->steps[0] = step;
        return true;
    }
    int place = choice->count;
    if (place == choice->breadth && step.promise <= choice->steps[--place].promise)
        return false;
    choice->count = place + 1;
    for (; place > 0 && step.promise > choice->steps[place - 1].promise; place--)
        choice->steps[place] = choice->steps[place - 1];
    choice->steps[place] = step;
    return false;
}

// A bit for each candidate whose leg costs less than `gain`, beyond the price of entering it.
static inline unsigned affordable(const struct candidates *candidates, int from, int64_t gain) {
    const struct neighbour *list = candidates->out[from];
    unsigned mask = 0;
#pragma GCC unroll 16
    for (int i = 0; i < CANDIDATES; i++)
        mask |= (unsigned)(list[i].cost - candidates->enter[list[i].node] < gain) << i;
    return mask;
}

static bool try_swaps(const struct chainer *chainer, const struct path *path, struct step last,
                      struct choice *choice) {
    const struct candidates *candidates = chainer->candidates;
    int64_t owed = candidates->enter[choice->start];
    for (unsigned xs = affordable(candidates, last.end, last.gain - owed); xs; xs &= xs - 1) {
        struct neighbour x = candidates->out[last.end][__builtin_ctz(xs)];
        struct cut first = cut_at(chainer, path, x.node, false);
        if (!first.index)
            continue;
        int64_t gain = last.gain - x.cost + first.cost;
        for (unsigned ys = affordable(candidates, first.other, gain - owed); ys; ys &= ys - 1) {
            struct neighbour y = candidates->out[first.other][__builtin_ctz(ys)];
            struct cut second = cut_at(chainer, path, y.node, false);
            if (second.index > first.index &&
                weigh(chainer, choice,
                      (struct step){first.index, second.index, second.other,
                                    gain - y.cost + second.cost, 0}))
                return true;
        }
    }
    return false;
}

static bool try_reversals(const struct chainer *chainer, const struct path *path, struct step last,
                          struct choice *choice) {
    struct piece final = path->pieces[path->count - 1];
    int64_t skew = final.skew + skew_at(chainer, final.last) - skew_at(chainer, final.first);
    for (int i = 0; i < CANDIDATES; i++) {
        struct neighbour x = chainer->candidates->in[last.end][i];
        struct cut cut = cut_at(chainer, path, x.node, true);
        int64_t gain = last.gain - x.cost + cut.cost - (skew - cut.skew);
        if (cut.index && cut.other != last.end &&
            weigh(chainer, choice, (struct step){cut.index, 0, cut.other, gain, 0}))
            return true;
    }
    return false;
}

static bool deepen(struct chainer *chainer, const struct path *path, struct step last, int depth) {
    struct choice choice;
    choice.start = node_at(chainer, 0);
    choice.count = 0;
    choice.breadth = depth == 0 ? MAX_BREADTH : 1;
    struct path longer;
    meter_add(chainer->meter, CANDIDATES * CANDIDATES);
    if (try_swaps(chainer, path, last, &choice) || try_reversals(chainer, path, last, &choice)) {
        take_step(chainer, path, choice.steps[0], &longer);
        close_path(chainer, &longer);
        return true;
    }
    for (int i = 0; i < choice.count && depth + 1 < MAX_STEPS; i++) {
        take_step(chainer, path, choice.steps[i], &longer);
        if (deepen(chainer, &longer, choice.steps[i], depth + 1))
            return true;
    }
    return false;
}

static void descend(struct chainer *chainer) {
    int n = chainer->graph->n;
    const struct path whole = {1, {{.first = 0, .last = n - 1}}};
    while (chainer->queue_count) {
        int node = chainer->queue[chainer->queue_first];
        chainer->queue_first = wrap(chainer->queue_first + 1, n);
        chainer->queue_count--;
        chainer->queued[node] = false;
        chainer->origin = wrap(chainer->cycle.place[node] + 1, n);
        if (!chainer->meter->spent)
            deepen(chainer, &whole,
                   (struct step){.end = node, .gain = chainer->cycle.legs[node][0]}, 0);
    }
    if (chainer->cycle.skew[n] < 0) {
        close_path(chainer, &(struct path){1, {{.first = n - 1, .last = 0}}});
        descend(chainer);
    }
}

// Puts three short stretches in the opposite order, which no single step undoes.
static void kick(struct chainer *chainer, struct random *random) {
    int n = chainer->graph->n, longest = MIN(KICK_STRETCH, (n - 1) / 3);
    chainer->origin = random_below(random, n);
    int a = 1 + random_below(random, longest), b = a + 1 + random_below(random, longest);
    int c = b + 1 + random_below(random, longest);
    close_path(
        chainer,
        &(struct path){
            4, {{b, c - 1, 0, 0}, {a, b - 1, c - b, 0}, {0, a - 1, c - a, 0}, {c, n - 1, c, 0}}});
}

void chainer_improve(struct chainer *chainer, struct ring *ring, int kicks, int64_t goal,
                     struct random *random) {
    int n = chainer->graph->n;
    chainer->queue_first = 0; // so that the result does not depend on what this thread did before
    memcpy(chainer->cycle.order, ring->order, n * sizeof *ring->order);
    for (int node = 0; node < n; node++) {
        set_leg(chainer, node, ring->next[node]);
        wake(chainer, node);
    }
    random_shuffle(random, chainer->queue, n);
    index_cycle(&chainer->cycle, n);
    descend(chainer);
    cycle_copy(&chainer->kept, &chainer->cycle, n);
    for (int i = 0; i < kicks && chainer->kept.length > goal && !chainer->meter->spent; i++) {
        kick(chainer, random);
        descend(chainer);
        if (chainer->cycle.length <= chainer->kept.length)
            cycle_copy(&chainer->kept, &chainer->cycle, n);
        else
            cycle_copy(&chainer->cycle, &chainer->kept, n);
    }
    ring_set(ring, chainer->graph, chainer->kept.order);
}
