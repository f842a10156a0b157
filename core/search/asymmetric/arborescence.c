#include "core/search/asymmetric/arborescence.h"

#include "core/base/macros.h"
#include "core/search/union_find.h"

enum { NONE = -1 };

// A node in a skew heap, by the cheapest leg into it from outside its set.
struct entry {
    int64_t key;     // that leg's cost, less the prices of the sets round the node
    int64_t pending; // still to be added to all keys below
    int left, right;
    int leg;
};

// The first n sets are single nodes. Each later one is a loop of earlier ones, contracted.
struct set {
    int64_t price; // in the end, with those of the sets round it
    int parent;
    int heap;
    int node, leg; // the way in
    int walk;      // the first that met it, from 1
    bool settled;
};

struct arborescence {
    int n, set_count;
    const struct inlets *inlets;
    const int64_t *toll;
    struct entry *entries; // [n]
    struct set *sets;      // [2n]
    int *outermost;        // [2n] a union-find forest
    int64_t *shared;       // [2n] for arborescence_prices()
};

struct arborescence *arborescence_new(int n, struct arena *arena) {
    struct arborescence *tree = ARENA_NEW(arena, struct arborescence, 1);
    if (tree)
        *tree = (struct arborescence){.n = n,
                                      .entries = ARENA_NEW(arena, struct entry, n),
                                      .sets = ARENA_NEW(arena, struct set, 2 * n),
                                      .outermost = ARENA_NEW(arena, int, 2 * n),
                                      .shared = ARENA_NEW(arena, int64_t, 2 * n)};
    return tree;
}

static inline void shift(struct entry *entries, int heap, int64_t change) {
    if (heap != NONE) {
        entries[heap].key += change;
        entries[heap].pending += change;
    }
}

static inline void push_down(struct entry *entries, struct entry *entry) {
    shift(entries, entry->left, entry->pending);
    shift(entries, entry->right, entry->pending);
    entry->pending = 0;
}

static int meld(struct entry *entries, int a, int b) {
    int root = NONE, *link = &root;
    while (a != NONE && b != NONE) {
        int least = entries[a].key <= entries[b].key ? a : b;
        struct entry *entry = &entries[least];
        push_down(entries, entry);
        b = a + b - least;
        a = entry->right;
        *link = least;
        entry->right = entry->left;
        link = &entry->left;
    }
    *link = a != NONE ? a : b;
    return root;
}

static inline int64_t tolled(const struct arborescence *tree, int leg) {
    return tree->inlets->legs[leg].cost + tree->toll[tree->inlets->legs[leg].node];
}

// The cheapest leg into a node from outside a set, or NONE.
static inline int cheapest_inlet(const struct arborescence *tree, int node, int set) {
    int best = NONE;
    int64_t least = INT64_MAX;
    for (int leg = node * MAX_INLETS, end = leg + tree->inlets->count[node]; leg < end; leg++) {
        int64_t cost = tolled(tree, leg);
        bool better =
            cost < least &&
            (set == node || find_leader(tree->outermost, tree->inlets->legs[leg].node) != set);
        best = better ? leg : best;
        least = better ? cost : least;
    }
    return best;
}

static int source_of(const struct arborescence *tree, int leg) {
    return find_leader(tree->outermost, tree->inlets->legs[leg].node);
}

// Chooses the way into a set, and returns the set that it comes from.
static int enter(struct arborescence *tree, int id) {
    struct set *set = &tree->sets[id];
    struct entry *entries = tree->entries;
    while (source_of(tree, entries[set->heap].leg) == id) {
        int node = set->heap, leg = cheapest_inlet(tree, node, id);
        struct entry old = entries[node];
        push_down(entries, &old);
        set->heap = meld(entries, old.left, old.right);
        if (leg == NONE)
            continue;
        entries[node] =
            (struct entry){old.key + tolled(tree, leg) - tolled(tree, old.leg), 0, NONE, NONE, leg};
        set->heap = meld(entries, set->heap, node);
    }
    set->node = set->heap;
    set->leg = entries[set->heap].leg;
    set->price = entries[set->heap].key;
    shift(entries, set->heap, -set->price);
    return source_of(tree, set->leg);
}

static int contract(struct arborescence *tree, int member) {
    int id = tree->set_count++, heap = NONE;
    tree->outermost[id] = id;
    for (; member != id; member = source_of(tree, tree->sets[member].leg)) {
        heap = meld(tree->entries, heap, tree->sets[member].heap);
        tree->sets[member].parent = tree->outermost[member] = id;
    }
    tree->sets[id] = (struct set){.parent = NONE, .heap = heap};
    return id;
}

// The way into a set replaces those of all the sets within it that it enters too.
static void expand(struct arborescence *tree, struct neighbour *chosen) {
    for (int id = tree->set_count - 1; id >= 0; id--) {
        struct set *set = &tree->sets[id];
        if (set->parent != NONE)
            set->price += tree->sets[set->parent].price;
        if (set->settled)
            continue;
        chosen[set->node] = tree->inlets->legs[set->leg];
        for (int inner = set->node; inner != id; inner = tree->sets[inner].parent)
            tree->sets[inner].settled = true;
    }
}

void arborescence_solve(struct arborescence *tree, const struct inlets *inlets, const int64_t *toll,
                        struct neighbour *chosen) {
    tree->inlets = inlets;
    tree->toll = toll;
    tree->set_count = tree->n;
    for (int node = 0; node < tree->n; node++) {
        int leg = cheapest_inlet(tree, node, node);
        tree->entries[node] = (struct entry){tolled(tree, leg), 0, NONE, NONE, leg};
        tree->sets[node] = (struct set){.parent = NONE, .heap = node};
        tree->outermost[node] = node;
    }
    enter(tree, 0);
    tree->sets[0].walk = -1;
    for (int walk = 1; walk < tree->n; walk++) {
        for (int id = walk; !tree->sets[id].walk;) {
            tree->sets[id].walk = walk;
            id = enter(tree, id);
            if (tree->sets[id].walk == walk)
                id = contract(tree, id);
        }
    }
    expand(tree, chosen);
}

void arborescence_prices(struct arborescence *tree, int from, int64_t *prices) {
    // A leg does not pay for the sets that hold both of its ends.
    int64_t *shared = tree->shared;
    for (int id = tree->set_count - 1; id >= 0; id--)
        shared[id] = INT64_MIN;
    for (int id = from; id != NONE; id = tree->sets[id].parent)
        shared[id] = tree->sets[id].price;
    for (int id = tree->set_count - 1; id >= 0; id--) {
        int parent = tree->sets[id].parent;
        if (shared[id] == INT64_MIN)
            shared[id] = parent == NONE ? 0 : shared[parent];
    }
    for (int to = 0; to < tree->n; to++)
        prices[to] = tree->sets[to].price - shared[to];
}

int64_t arborescence_price(const struct arborescence *tree, int node) {
    return tree->sets[node].price;
}
