#include "core/search/first_cycle.h"

// Writes the run that begins at `start`, and returns its number of nodes.
static int write_run(const int (*links)[2], int n, int start, int *nodes) {
    int count = 0;
    for (int node = start, previous = NO_NODE; node != NO_NODE && count < n;) {
        nodes[count++] = node;
        int next = link_after(links[node], previous);
        previous = node;
        node = next;
    }
    return count;
}

static int far_end(const int (*links)[2], int start) {
    int previous = NO_NODE, node = start;
    for (int next; (next = link_after(links[node], previous)) != NO_NODE; node = next)
        previous = node;
    return node;
}

void cycle_of_runs(const int (*links)[2], int n, int *cycle) {
    int count = 0;
    for (int node = 0; node < n; node++)
        if (links[node][1] == NO_NODE && far_end(links, node) >= node)
            count += write_run(links, n, node, cycle + count);
    if (count == 0) // they form one ring
        write_run(links, n, 0, cycle);
}

void plain_cycle(const struct graph *graph, int *cycle) {
    if (graph->fixed)
        cycle_of_runs(graph->fixed, graph->n, cycle);
    for (int node = 0; !graph->fixed && node < graph->n; node++)
        cycle[node] = node;
}

static void swap(int *cycle, int a, int b) {
    const int node = cycle[a];
    cycle[a] = cycle[b];
    cycle[b] = node;
}

// The place, from `first` on, of the node that is cheapest to reach from the one before `first`.
static int nearest_place(const struct graph *graph, const int *cycle, int first) {
    const int stops = graph->instance->n, from = graph_last_stop(graph, cycle[first - 1]);
    const double *row = graph->instance->matrix + (size_t)from * stops;
    int nearest = first;
    double least = INFINITY;
    for (int place = first; from < stops && place < graph->n; place++) {
        const int to = graph->first_stop[cycle[place]];
        if (to < stops && row[to] < least) { // the dummy is left for last
            least = row[to];
            nearest = place;
        }
    }
    return nearest;
}

void nearest_cycle(const struct graph *graph, int *cycle) {
    plain_cycle(graph, cycle);
    int placed = 0;
    for (int place = 0; place < graph->n; place++)
        if (graph_has_fixed(graph, cycle[place]))
            swap(cycle, placed++, place);
    for (placed += placed == 0; placed < graph->n; placed++)
        swap(cycle, placed, nearest_place(graph, cycle, placed));
}
