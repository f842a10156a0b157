// The unfused ops that begin, query and extend partial tours. Each gives a warp to a tour.
#include "cuda/kernels/choice.cuh"
#include "cuda/kernels/seeker.cuh"

enum { THREADS = 128 };

static struct grid warp_for_each_tour(const struct pack *pack) {
    return grid{pack->count, divide_up(pack->max_tours, THREADS / WARP), THREADS, 0};
}

static __global__ void begin_kernel(const struct view *views, int width,
                                    struct partial_tours tours) {
    const struct view view = views[blockIdx.x];
    const int tour = warp_in_view();
    if (tour >= view.tours)
        return;
    const size_t cell = first_cell_of(view, tour);
    const int start = (view.first_start + tour) / width;
    for (int city = lane_number(); city < view.cities; city += WARP)
        tours.visited[cell + city] = city == start;
    if (lane_number() == 0) {
        tours.order[cell] = start;
        tours.length[view.first_tour + tour] = 1;
    }
}

void gpu_begin_tours(struct stream *stream, const struct pack *pack, int width,
                     const struct partial_tours *tours) {
    launch(stream, "begin the tours", warp_for_each_tour(pack), begin_kernel, pack->device_views,
           width, *tours);
}

static __global__ void query_kernel(const struct view *views, struct decoder decoder,
                                    struct partial_tours tours, struct matrix out) {
    const struct view view = views[blockIdx.x];
    const struct seeker seeker = tour_seeker(view, tours, warp_in_view());
    if (!seeker.active)
        return;
    const int start = tours.order[first_cell_of(view, warp_in_view())];
    const float *first = row_of(decoder.first, view.first_row + start);
    const float *last = row_of(decoder.last, seeker.city_row);
    const float unvisited = (float)(view.cities - tours.length[seeker.row]);
    for (int column = lane_number(); column < decoder.mean.columns; column += WARP) {
        float sum = 0;
        UNROLL_FOUR
        for (int city = 0; city < view.cities; city++)
            sum += seeker.visited[city] ? 0 : row_of(decoder.mean, view.first_row + city)[column];
        row_of(out, seeker.row)[column] = first[column] + last[column] + sum / unvisited;
    }
}

void gpu_query(struct stream *stream, const struct pack *pack, const struct decoder *decoder,
               const struct partial_tours *tours, struct matrix out) {
    launch(stream, "form the queries", warp_for_each_tour(pack), query_kernel, pack->device_views,
           *decoder, *tours, out);
}

static __global__ void select_kernel(const struct view *views, const float *scores,
                                     const float *draws, struct partial_tours tours) {
    const struct view view = views[blockIdx.x];
    const struct seeker seeker = tour_seeker(view, tours, warp_in_view());
    if (!seeker.active)
        return;
    const size_t cell = first_cell_of(view, warp_in_view());
    struct choice best = no_choice();
    float before = 0;
    for (int first = 0; first < view.cities; first += WARP) {
        const int city = first + lane_number();
        const bool open = city < view.cities && !seeker.visited[city];
        float score = open ? scores[cell + city] : -INFINITY;
        if (draws) { // the cities past the draw all win, and so the lowest of them does
            const float probability = expf(score), sum = before + warp_running_sum(probability);
            before = warp_read(sum, WARP - 1);
            score = probability > 0 && sum > draws[seeker.row] ? INFINITY : score;
        }
        if (open)
            best = offer(best, score, city);
    }
    const int next = best_of_lanes(best, 1);
    warp_barrier();
    if (lane_number() == 0) {
        tours.order[cell + tours.length[seeker.row]++] = next;
        tours.visited[cell + next] = 1;
    }
}

void gpu_select(struct stream *stream, const struct pack *pack, const float *scores,
                const float *draws, const struct partial_tours *tours) {
    launch(stream, "select the next cities", warp_for_each_tour(pack), select_kernel,
           pack->device_views, scores, draws, *tours);
}
