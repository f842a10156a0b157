// A move that gains gives some stop a new leg that is shorter than the one it loses. So a stop only
// tries its nearest, unless its leg is longer than all of those, and still no move is missed.
#include "core/problem/two_opt.h"

#include "core/base/macros.h"

enum { NEAREST = 16 };

// The new legs must cost less than this share of the old, so that rounding cannot lead in a circle.
static const double SURE_GAIN = 1 - 0x1p-48;

struct two_opt {
    int n, start, end;
    double *costs; // [n, n]
    int near_count;
    int (*nearest)[NEAREST]; // [n], nearest first

    int *cycle;
    int *place;    // [n]: of each stop in the cycle
    bool *settled; // [n]: the stop had no move, and its legs have not changed since
};

static const double *costs_from(const struct two_opt *t, int stop) {
    return t->costs + (size_t)stop * t->n;
}

static void find_nearest(struct two_opt *t, int stop) {
    const double *costs = costs_from(t, stop);
    int *nearest = t->nearest[stop], count = 0;
    for (int other = 0; other < t->n; other++) {
        if (other == stop || (count == NEAREST && costs[other] >= costs[nearest[NEAREST - 1]]))
            continue;
        count += count < NEAREST;
        int i = count - 1;
        for (; i > 0 && costs[nearest[i - 1]] > costs[other]; i--)
            nearest[i] = nearest[i - 1];
        nearest[i] = other;
    }
}

struct two_opt *two_opt_new(const struct instance *instance, const struct budget *budget,
                            struct arena *arena) {
    const size_t n = instance->n;
    struct two_opt *t = ARENA_NEW(arena, struct two_opt, 1);
    if (!t)
        return NULL;
    *t = (struct two_opt){.n = instance->n,
                          .start = instance->start,
                          .end = instance->end,
                          .costs = arena_alloc(arena, n * n, sizeof *t->costs),
                          .near_count = MIN(NEAREST, instance->n - 1),
                          .nearest = arena_alloc(arena, n, sizeof *t->nearest),
                          .place = ARENA_NEW(arena, int, n),
                          .settled = ARENA_NEW(arena, bool, n)};
    for (int from = 0; from < t->n; from++) {
        if (arena->failed || budget_spent(budget))
            return NULL;
        for (int to = from + 1; to < t->n; to++)
            t->costs[from * n + to] = t->costs[to * n + from] = instance_cost(instance, from, to);
        find_nearest(t, from);
    }
    return t;
}

// `direction` is 1 or −1.
static int step(const struct two_opt *t, int place, int direction) {
    place += direction;
    return place < 0 ? t->n - 1 : place == t->n ? 0 : place;
}

static int beside(const struct two_opt *t, int stop, int direction) {
    return t->cycle[step(t, t->place[stop], direction)];
}

static bool is_set(const struct two_opt *t, int a, int b) {
    return (a == t->end && b == t->start) || (a == t->start && b == t->end);
}

// Reverses the places from `first` to `last`, or the rest of the cycle if that is shorter.
static void reverse(struct two_opt *t, int first, int last) {
    int count = (last - first + t->n) % t->n + 1;
    if (2 * count > t->n) {
        const int before = step(t, first, -1);
        first = step(t, last, 1);
        last = before;
        count = t->n - count;
    }
    for (; count > 1; count -= 2, first = step(t, first, 1), last = step(t, last, -1)) {
        const int a = t->cycle[first], b = t->cycle[last];
        t->cycle[t->place[a] = last] = a;
        t->cycle[t->place[b] = first] = b;
    }
}

// Makes the best move, if any, that replaces a–b and c–d with a–c and b–d, where b and d come after
// a and c in this direction.
static bool move_from(struct two_opt *t, int a, int direction) {
    const int b = beside(t, a, direction);
    if (is_set(t, a, b))
        return false;
    const double *from_a = costs_from(t, a), *from_b = costs_from(t, b);
    const int *nearest = t->nearest[a];
    const bool far = from_a[b] > from_a[nearest[t->near_count - 1]];
    double most = 0;
    int best = NO_STOP;
    for (int i = 0; i < (far ? t->n : t->near_count); i++) {
        const int c = far ? i : nearest[i];
        if (from_a[c] >= from_a[b] && !far)
            break;
        if (from_a[c] >= from_a[b] || c == a)
            continue;
        const int d = beside(t, c, direction);
        double gain = SURE_GAIN * (from_a[b] + costs_from(t, c)[d]) - (from_a[c] + from_b[d]);
        if (gain > most && !is_set(t, c, d)) {
            most = gain;
            best = c;
        }
    }
    if (best == NO_STOP)
        return false;
    t->settled[b] = t->settled[best] = t->settled[beside(t, best, direction)] = false;
    reverse(t, t->place[direction > 0 ? b : best], t->place[direction > 0 ? best : b]);
    return true;
}

static bool sweep(struct two_opt *t) {
    bool moved = false;
    for (int stop = 0; stop < t->n; stop++) {
        while (!t->settled[stop] && (move_from(t, stop, 1) || move_from(t, stop, -1)))
            moved = true;
        t->settled[stop] = true;
    }
    return moved;
}

void two_opt_improve(struct two_opt *t, int *cycle) {
    t->cycle = cycle;
    // A reversal can open a move to a stop whose legs it left alone, so the last sweep is of all.
    for (bool moved = t->n > 3; moved;) {
        for (int i = 0; i < t->n; i++) {
            t->place[cycle[i]] = i;
            t->settled[i] = false;
        }
        for (moved = false; sweep(t);)
            moved = true;
    }
}
