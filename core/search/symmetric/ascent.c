#include "core/search/symmetric/ascent.h"

#include "core/base/macros.h"
#include "core/search/symmetric/clusters.h"

#include <string.h>

// Steps are a share of a cluster's scale. They shrink steadily, and the more rounds, the further.
static const double FIRST_REACH = 0.4, LAST_REACH = 0.02;
static const double MOMENTUM = 0.7;
enum { REPRICED_NEIGHBOURS = 6 };

struct climb {
    struct web *web;
    struct arena arena;
    struct clusters clusters;
    double *drift, *moves; // [n]
    double reach, decay, least_scale;
};

// Raises the prices of nodes with more than two edges, and lowers those of leaves. Returns false if
// there are none, so that the 1-tree is a cycle.
static bool step(struct climb *climb, const struct one_tree *tree) {
    const int n = climb->web->graph->n;
    const double limit = (double)(GRAPH_MAX_LENGTH >> 1) / n;
    int64_t *price = climb->web->nearby.price;
    int strays = 0;
    for (int node = 0; node < n; node++) {
        int excess = tree->degree[node] - 2;
        strays |= excess;
        climb->drift[node] = MOMENTUM * climb->drift[node] + (1 - MOMENTUM) * excess;
    }
    clusters_step(&climb->clusters, climb->drift, climb->moves);
    for (int node = 0; strays && node < n; node++) {
        double moved = price[node] + climb->reach * climb->moves[node];
        price[node] = (int64_t)MAX(-limit, MIN(moved, limit));
    }
    climb->reach *= climb->decay;
    return strays;
}

static void climb_on_web(struct climb *climb, int steps) {
    struct arena arena = {0};
    struct one_tree tree;
    one_tree_open(&tree, climb->web, &arena);
    for (; steps > 0 && !arena.failed && !climb->web->meter->spent; steps--) {
        one_tree_build(&tree);
        if (climb->clusters.n == 0)
            climb->clusters = clusters_new(&tree, climb->least_scale, &climb->arena);
        if (climb->arena.failed || !step(climb, &tree))
            break;
    }
    climb->web->arena->failed |= arena.failed || climb->arena.failed;
    arena_free(&arena);
}

static struct climb climb_new(struct web *web, int rounds, int steps, double least_scale) {
    struct climb climb = {.web = web,
                          .reach = FIRST_REACH,
                          .decay = pow(LAST_REACH / rounds / FIRST_REACH, 1.0 / (rounds * steps)),
                          .least_scale = least_scale};
    climb.drift = ARENA_NEW(&climb.arena, double, web->graph->n);
    climb.moves = ARENA_NEW(&climb.arena, double, web->graph->n);
    return climb;
}

void nudge_prices(struct web *web, int steps) {
    struct climb climb = climb_new(web, 1, steps, 0);
    climb_on_web(&climb, steps);
    arena_free(&climb.arena);
}

int64_t ascend_prices(struct web *web, int rounds, int steps, double least_scale) {
    const int n = web->graph->n;
    struct climb climb = climb_new(web, rounds, steps, least_scale);
    int64_t *price = web->nearby.price, *best_price = ARENA_NEW(&climb.arena, int64_t, n);
    web->arena->failed |= climb.arena.failed;
    int64_t best = web_span(web);
    for (int round = 0; round < rounds && !web->arena->failed && !web->meter->spent; round++) {
        climb_on_web(&climb, steps);
        web_add_neighbours(web, REPRICED_NEIGHBOURS);
        // Where the web lacks an edge, prices run away. The next round has that edge.
        const int64_t bound = web_span(web);
        memcpy(bound > best ? best_price : price, bound > best ? price : best_price,
               n * sizeof *price);
        best = MAX(best, bound);
    }
    arena_free(&climb.arena);
    return best;
}
