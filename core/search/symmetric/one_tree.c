#include "core/search/symmetric/one_tree.h"

#include "core/base/macros.h"

#include <stdlib.h>

void one_tree_open(struct one_tree *tree, const struct web *web, struct arena *arena) {
    const int n = web->graph->n;
    *tree = (struct one_tree){.web = web,
                              .edges = ARENA_NEW(arena, struct edge, web->count),
                              .count = web->count,
                              .chosen = ARENA_NEW(arena, int, n + 1),
                              .degree = ARENA_NEW(arena, int, n),
                              .links = ARENA_NEW(arena, struct link, web->count),
                              .lightest = ARENA_NEW(arena, int64_t, n),
                              .part = ARENA_NEW(arena, int, n),
                              .part_of = ARENA_NEW(arena, int, n)};
    for (int i = 0, end = web->count; !arena->failed && i < web->count; i++) {
        const struct edge edge = web->edges[i];
        tree->edges[edge.a == web->hub || edge.b == web->hub ? --end : tree->off_hub++] = edge;
    }
}

static int64_t priced(const struct one_tree *tree, int index) {
    const struct edge edge = tree->edges[index];
    return edge.cost + tree->web->nearby.price[edge.a] + tree->web->nearby.price[edge.b];
}

// A fixed edge is lighter than any other. Costs and prices are within GRAPH_MAX_LENGTH / n.
static int64_t weight(const struct one_tree *tree, int index) {
    const struct graph *graph = tree->web->graph;
    return graph_is_fixed(graph, tree->edges[index].a, tree->edges[index].b)
               ? -3 * (GRAPH_MAX_LENGTH / graph->n)
               : priced(tree, index);
}

// Each part takes its lightest link, and those that this joins become one. Returns their number.
static int join_parts(struct one_tree *tree, int parts, int64_t index_mask, int *taken) {
    int *part = tree->part;
    for (int p = 0; p < parts; p++) {
        if (tree->lightest[p] == INT64_MAX) { // the hub
            part[p] = p;
            continue;
        }
        int index = (int)(tree->lightest[p] & index_mask);
        int other = tree->part_of[tree->edges[index].a] ^ tree->part_of[tree->edges[index].b] ^ p;
        bool root = (tree->lightest[other] == tree->lightest[p]) & (p < other);
        part[p] = root ? p : other;
        tree->chosen[*taken] = index;
        *taken += !root;
    }
    for (int moved = 1; moved;) {
        moved = 0;
        for (int p = 0; p < parts; p++) {
            int further = part[part[part[p]]];
            moved |= part[further] ^ further;
            part[p] = further;
        }
    }
    int roots = 0, *number = tree->degree;
    for (int p = 0; p < parts; p++) {
        number[p] = roots;
        roots += part[p] == p;
    }
    for (int p = 0; p < parts; p++)
        part[p] = number[part[p]];
    for (int node = 0; node < tree->web->graph->n; node++)
        tree->part_of[node] = part[tree->part_of[node]];
    return roots;
}

static void choose_off_hub(struct one_tree *tree) {
    const int n = tree->web->graph->n, index_bits = 32 - __builtin_clz(tree->count);
    const int dropped_bits = MAX(index_bits - (31 - __builtin_clz(n)) - 2, 0); // to make room
    const int64_t index_range = (int64_t)1 << index_bits;
    struct link *links = tree->links;
    int64_t *lightest = tree->lightest;
    int count = tree->off_hub, parts = n, taken = 0;
    for (int i = 0; i < count; i++)
        links[i] = (struct link){tree->edges[i].a, tree->edges[i].b,
                                 (weight(tree, i) >> dropped_bits) * index_range + i};
    for (int node = 0; node < n; node++)
        tree->part_of[node] = node;

    while (count > 0) {
        for (int p = 0; p < parts; p++)
            lightest[p] = INT64_MAX;
        for (const struct link *link = links; link < links + count; link++) {
            const struct link l = *link;
            lightest[l.a] = MIN(lightest[l.a], l.key);
            lightest[l.b] = MIN(lightest[l.b], l.key);
        }
        parts = join_parts(tree, parts, index_range - 1, &taken);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            const struct link l = {tree->part[links[i].a], tree->part[links[i].b], links[i].key};
            links[kept] = l;
            kept += l.a != l.b;
        }
        count = kept;
    }
}

void one_tree_build(struct one_tree *tree) {
    const int n = tree->web->graph->n;
    choose_off_hub(tree);
    struct neighbour two[2];
    shortlist_clear(two, 2, INT64_MAX);
    for (int i = tree->off_hub; i < tree->count; i++)
        shortlist_offer(two, 2, i, weight(tree, i));
    tree->chosen[n - 2] = two[0].node;
    tree->chosen[n - 1] = two[1].node;

    for (int node = 0; node < n; node++)
        tree->degree[node] = 0;
    for (int i = 0; i < n; i++) {
        const struct edge edge = tree->edges[tree->chosen[i]];
        tree->degree[edge.a]++;
        tree->degree[edge.b]++;
    }
    meter_add(tree->web->meter, 2 * tree->count);
}

// Kruskal's algorithm on the tree's own edges, with unions by size and no shortcuts. The heaviest
// edge on the tree's path between two nodes is the one whose union brought them together.
struct merger {
    int into, size;
    int64_t weight;
};

static int by_cost(const void *a, const void *b) {
    const struct neighbour *one = a, *other = b;
    return (one->cost > other->cost) - (one->cost < other->cost);
}

void one_tree_sort(const struct one_tree *tree, int count, struct neighbour *sorted) {
    for (int i = 0; i < count; i++)
        sorted[i] = (struct neighbour){weight(tree, tree->chosen[i]), tree->chosen[i]};
    qsort(sorted, count, sizeof *sorted, by_cost);
}

static int top_of(const struct merger *mergers, int node) {
    while (mergers[node].into != node)
        node = mergers[node].into;
    return node;
}

static void merge_in_order(const struct one_tree *tree, struct neighbour *sorted,
                           struct merger *mergers) {
    const int n = tree->web->graph->n;
    for (int node = 0; node < n; node++)
        mergers[node] = (struct merger){node, 1, INT64_MAX};
    one_tree_sort(tree, n - 2, sorted);
    for (int i = 0; i < n - 2; i++) {
        const struct edge edge = tree->edges[sorted[i].node];
        int a = top_of(mergers, edge.a), b = top_of(mergers, edge.b);
        int small = mergers[a].size < mergers[b].size ? a : b, large = a + b - small;
        mergers[small].into = large;
        mergers[small].weight = sorted[i].cost;
        mergers[large].size += mergers[small].size;
    }
}

static int64_t heaviest_between(const struct merger *mergers, int a, int b) {
    int64_t heaviest = INT64_MIN;
    while (a != b) {
        int *smaller = mergers[a].size < mergers[b].size ? &a : &b;
        heaviest = MAX(heaviest, mergers[*smaller].weight);
        *smaller = mergers[*smaller].into;
    }
    return heaviest;
}

void one_tree_alphas(const struct one_tree *tree, int64_t *alphas, struct arena *arena) {
    const int n = tree->web->graph->n;
    struct neighbour *sorted = ARENA_NEW(arena, struct neighbour, n);
    struct merger *mergers = ARENA_NEW(arena, struct merger, n);
    if (arena->failed)
        return;
    merge_in_order(tree, sorted, mergers);
    for (int i = 0; i < tree->count && !meter_add(tree->web->meter, 10); i++) {
        int64_t displaced = i < tree->off_hub
                                ? heaviest_between(mergers, tree->edges[i].a, tree->edges[i].b)
                                : weight(tree, tree->chosen[n - 1]);
        alphas[i] = MAX(weight(tree, i) - displaced, 0);
    }
}
