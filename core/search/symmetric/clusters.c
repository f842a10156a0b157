#include "core/search/symmetric/clusters.h"

#include "core/base/macros.h"
#include "core/search/union_find.h"

// Of the distance at which a cluster lies apart. Much more makes the prices swing.
static const double CLUSTER_SCALE = 0.35;

// So many nodes show how closely the points lie around them.
enum { DISTRICT = 32 };

// Fills in the parents, and as `sum` the length of the edge that made each cluster.
static void link_up(struct clusters *clusters, const struct one_tree *tree,
                    const struct neighbour *sorted, int *leader) {
    const struct graph *graph = tree->web->graph;
    for (int i = 0; i < clusters->count; i++)
        leader[i] = i;
    for (int i = 0, made = clusters->n; i < clusters->n - 1; i++, made++) {
        const struct edge edge = tree->edges[sorted[i].node];
        int a = find_leader(leader, edge.a), b = find_leader(leader, edge.b);
        leader[a] = leader[b] = clusters->parent[a] = clusters->parent[b] = made;
        clusters->sum[made] =
            sorted[i].cost < graph->forbidden ? MAX(sorted[i].cost, 0) : clusters->sum[made - 1];
    }
}

// Fills in, as `scale`, the typical edge around each cluster: the median of all, or less in a dense
// district, where steps of that size would drown the costs.
static void find_typical(struct clusters *clusters, int *size) {
    const int n = clusters->n, root = clusters->count - 1;
    for (int i = 0; i <= root; i++)
        size[i] = i < n;
    for (int i = 0; i < root; i++)
        size[clusters->parent[i]] += size[i];
    const double median = clusters->scale[root] = clusters->sum[n + n / 2];
    for (int i = root - 1; i >= 0; i--)
        clusters->scale[i] = size[i] >= DISTRICT ? fmin(clusters->sum[i], median)
                                                 : clusters->scale[clusters->parent[i]];
}

struct clusters clusters_new(const struct one_tree *tree, double least_scale, struct arena *arena) {
    const int n = tree->web->graph->n, count = 2 * n - 1;
    struct clusters clusters = {n, count, ARENA_NEW(arena, int, count),
                                ARENA_NEW(arena, double, count), ARENA_NEW(arena, double, count)};
    struct neighbour *sorted = ARENA_NEW(arena, struct neighbour, n);
    int *leader = ARENA_NEW(arena, int, count);
    if (arena->failed)
        return clusters;
    one_tree_sort(tree, n - 1, sorted);
    link_up(&clusters, tree, sorted, leader);
    find_typical(&clusters, leader);
    for (int i = 0; i < count - 1; i++) {
        double joined = clusters.sum[clusters.parent[i]];
        clusters.scale[i] = i < n ? fmax((clusters.scale[i] + joined) / 2, least_scale)
                                  : CLUSTER_SCALE * fmax(joined - clusters.sum[i], 0);
    }
    return clusters;
}

void clusters_step(const struct clusters *clusters, const double *wishes, double *steps) {
    double *sum = clusters->sum;
    for (int i = 0; i < clusters->count; i++)
        sum[i] = i < clusters->n ? wishes[i] : 0;
    for (int i = 0; i < clusters->count - 1; i++)
        sum[clusters->parent[i]] += sum[i];
    sum[clusters->count - 1] = 0;
    for (int i = clusters->count - 2; i >= 0; i--)
        sum[i] = sum[clusters->parent[i]] + clusters->scale[i] * MAX(MIN(sum[i], 1), -1);
    for (int node = 0; node < clusters->n; node++)
        steps[node] = sum[node];
}
