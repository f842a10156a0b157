#include "core/search/symmetric/walk.h"

#include <string.h>

enum {
    BREADTH = 5,       // of the edges to choose among, unless none of those is open
    STRAY_ONE_IN = 10, // of the steps, at which it pays no heed to the guide
    LOOK_ALONG = 50,   // the fallback, each way, before it takes any node at all
};

// A run of fixed edges can be entered only at an end.
static bool can_enter(const struct walk *walk, int node) {
    const struct graph *graph = walk->ranking->graph;
    return !walk->visited[node] && !(graph->fixed && graph->fixed[node][1] != NO_NODE);
}

static int along_fixed(const struct walk *walk, int node) {
    const struct graph *graph = walk->ranking->graph;
    for (int side = 0; graph->fixed && side < 2; side++)
        if (graph->fixed[node][side] != NO_NODE && !walk->visited[graph->fixed[node][side]])
            return graph->fixed[node][side];
    return NO_NODE;
}

static int along_ranked(const struct walk *walk, int node) {
    const struct choice *choices = walk->ranking->choices[node];
    const bool guided = walk->guide && random_below(walk->random, STRAY_ONE_IN) != 0;
    int open[RANKED], count = 0;
    for (int i = 0; i < RANKED && (i < BREADTH || count == 0); i++) {
        const int to = choices[i].node;
        if (to == NO_NODE || !can_enter(walk, to))
            continue;
        if (guided && choices[i].in_tree && ring_joins(walk->guide, node, to))
            return to;
        open[count++] = to;
    }
    return count > 0 ? open[random_below(walk->random, count)] : NO_NODE;
}

// No node before `*resume` in the fallback's order can be entered.
static int along_fallback(const struct walk *walk, int node, int *resume) {
    for (int step = 0, ahead = node, behind = node; step < LOOK_ALONG; step++) {
        ahead = walk->fallback->next[ahead];
        behind = walk->fallback->prev[behind];
        if (can_enter(walk, ahead))
            return ahead;
        if (can_enter(walk, behind))
            return behind;
    }
    while (!can_enter(walk, walk->fallback->order[*resume]))
        ++*resume;
    return walk->fallback->order[*resume];
}

void walk_ranking(struct walk walk, int *cycle) {
    const int n = walk.ranking->graph->n;
    memset(walk.visited, 0, n * sizeof *walk.visited);
    int node = random_below(walk.random, n), resume = 0;
    for (int tried = 0; tried < n && !can_enter(&walk, node); tried++)
        node = (node + 1) % n;
    for (int i = 0; i < n - 1; i++) {
        walk.visited[cycle[i] = node] = true;
        node = along_fixed(&walk, cycle[i]);
        if (node == NO_NODE)
            node = along_ranked(&walk, cycle[i]);
        if (node == NO_NODE)
            node = along_fallback(&walk, cycle[i], &resume);
    }
    cycle[n - 1] = node;
}
