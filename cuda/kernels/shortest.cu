// Measures the tours by their instance's own metric, in double precision, and keeps the shortest.
#include "core/base/metric.h"
#include "cuda/kernels/kernel.cuh"

enum { WARPS = 4, THREADS = WARPS * WARP };

struct measure {
    struct ruler ruler;
    const struct point *places; // of the view
};

DEVICE double cost(const struct measure *measure, int from, int to) {
    return metric_cost(measure->ruler.metric, measure->places[from], measure->places[to]);
}

// What the stop at place i of the cycle adds to its length: the leg to the next stop. A set last
// stop is taken out of the cycle, and put back on the start's cheaper side.
DEVICE double share_of_length(const struct measure *measure, const int32_t *cycle, int n, int i) {
    const int end = measure->ruler.end, here = cycle[i];
    if (here == end)
        return 0;
    const int next = cycle[(i + (cycle[(i + 1) % n] == end ? 2 : 1)) % n];
    if (end < 0 || here != measure->ruler.start)
        return cost(measure, here, next);
    const int previous = cycle[(i + n - (cycle[(i + n - 1) % n] == end ? 2 : 1)) % n];
    const double onward = cost(measure, here, next);
    return onward + cost(measure, here, end) +
           fmin(cost(measure, end, next) - onward,
                cost(measure, end, previous) - cost(measure, here, previous));
}

// A warp takes a tour.
static __global__ void __launch_bounds__(THREADS)
    lengths_kernel(const struct view *views, struct rulers rulers, const int32_t *order,
                   double *lengths) {
    const struct view view = views[blockIdx.x];
    const int tour = warp_in_view();
    if (tour >= view.tours)
        return;
    const struct measure measure = {rulers.of_view[blockIdx.x], rulers.places + view.first_row};
    const int32_t *cycle = order + first_cell_of(view, tour);
    const bool finished = cycle[view.cities - 1] != UNFINISHED;
    double length = finished ? 0 : INFINITY;
    for (int i = lane_number(); finished && i < view.cities; i += WARP)
        length += share_of_length(&measure, cycle, view.cities, i);
    for (int bit = 1; bit < WARP; bit *= 2)
        length += warp_swap(length, bit);
    if (lane_number() == 0)
        lengths[view.first_tour + tour] = length;
}

// A warp takes a view.
static __global__ void shortest_kernel(const struct view *views, const int32_t *order,
                                       const double *lengths, int32_t *out) {
    const struct view view = views[blockIdx.x];
    double shortest = INFINITY;
    int best = view.tours;
    for (int tour = lane_number(); tour < view.tours; tour += WARP) {
        if (lengths[view.first_tour + tour] < shortest) {
            shortest = lengths[view.first_tour + tour];
            best = tour;
        }
    }
    for (int bit = 1; bit < WARP; bit *= 2) {
        const double length = warp_swap(shortest, bit);
        const int tour = warp_swap(best, bit);
        if (length < shortest || (length == shortest && tour < best)) {
            shortest = length;
            best = tour;
        }
    }
    for (int i = lane_number(); i < view.cities; i += WARP)
        out[view.first_row + i] =
            best < view.tours ? order[first_cell_of(view, best) + i] : UNFINISHED;
}

void gpu_shortest(struct stream *stream, const struct pack *pack, struct rulers rulers,
                  const int32_t *order, int32_t *out) {
    double *lengths = (double *)stream_scratch(stream, sizeof(double) * pack->tours);
    launch(stream, "measure the tours",
           grid{pack->count, divide_up(pack->max_tours, WARPS), THREADS, 0}, lengths_kernel,
           pack->device_views, rulers, order, lengths);
    launch(stream, "find the shortest tours", grid{pack->count, 1, WARP, 0}, shortest_kernel,
           pack->device_views, order, lengths, out);
}
