// A step of beam search. A block takes a beam. Each extension gets a whole number as its key,
// higher for a better one, and the block finds bit by bit a key that exactly `width` of them reach.
#include "cuda/kernels/kernel.cuh"

#include <string.h>

enum { MOST_THREADS = 512, CELLS_PER_THREAD = 8, CELL_BITS = 20 };
static_assert(MAX_BEAM * MAX_CITIES <= 1 << CELL_BITS, "a key has room for a cell of a beam");

struct beam {
    int cities, cells;
    int first_tour;
    size_t first_cell;
    const uint32_t *grades; // [cells]: in the order of the likelihoods, and 0 for a visited city
};

DEVICE float likelihood_of(const struct beam *beam, struct partial_tours tours, const float *scores,
                           int cell) {
    const float parent = tours.likelihood[beam->first_tour + cell / beam->cities];
    return fmaxf(parent + scores[beam->first_cell + cell], -INFINITY);
}

DEVICE uint32_t grade_of(float likelihood) {
    const uint32_t sign = 1U << 31;
    uint32_t bits = 0;
    memcpy(&bits, &likelihood, sizeof bits);
    return bits > sign ? ~bits : bits | sign;
}

DEVICE bool reaches(const struct beam *beam, int cell, uint64_t key) {
    return ((uint64_t)beam->grades[cell] << CELL_BITS | (beam->cells - 1 - cell)) >= key;
}

struct tally {
    int before; // of the threads before this one
    int total;
};

// Counts the extensions that reach the key. `sums` has a place for each warp.
DEVICE struct tally count_reaching(const struct beam *beam, uint64_t key, int *sums) {
    int own = 0;
    for (int cell = (int)threadIdx.x; cell < beam->cells; cell += (int)blockDim.x)
        own += reaches(beam, cell, key);
    const int running = warp_running_sum(own);
    if (lane_number() == WARP - 1)
        sums[warp_number()] = running;
    block_barrier();
    struct tally tally = {running - own, 0};
    for (int warp = 0; warp < (int)blockDim.x / WARP; warp++) {
        tally.before += warp < warp_number() ? sums[warp] : 0;
        tally.total += sums[warp];
    }
    block_barrier();
    return tally;
}

// Lists the best extensions' cells in `kept`, in no order.
DEVICE void keep_best(const struct beam *beam, int width, int *sums, int *kept) {
    uint64_t key = 0;
    struct tally tally = {0, 0};
    for (uint64_t bit = 1ULL << (31 + CELL_BITS); bit && tally.total != width; bit /= 2) {
        tally = count_reaching(beam, key | bit, sums);
        key |= tally.total >= width ? bit : 0;
    }
    for (int cell = (int)threadIdx.x; cell < beam->cells; cell += (int)blockDim.x)
        if (reaches(beam, cell, key))
            kept[tally.before++] = cell;
    block_barrier();
}

// By a whole warp.
DEVICE void extend(const struct beam *beam, int cell, int place, const float *scores,
                   struct partial_tours from, struct partial_tours to) {
    const int parent = cell / beam->cities, next = cell % beam->cities;
    const int length = from.length[beam->first_tour + parent];
    const size_t source = beam->first_cell + parent * beam->cities;
    const size_t target = beam->first_cell + place * beam->cities;
    for (int i = lane_number(); i < beam->cities; i += WARP) {
        to.visited[target + i] = from.visited[source + i] || i == next;
        if (i <= length)
            to.order[target + i] = i < length ? from.order[source + i] : next;
    }
    if (lane_number() == 0) {
        to.length[beam->first_tour + place] = length + 1;
        to.likelihood[beam->first_tour + place] = likelihood_of(beam, from, scores, cell);
    }
}

static __global__ void __launch_bounds__(MOST_THREADS)
    branch_kernel(const struct view *views, const float *scores, int width,
                  struct partial_tours from, struct partial_tours to, uint32_t *grades) {
    const struct view view = views[blockIdx.x];
    const int first = (int)blockIdx.y * width;
    if (first >= view.tours)
        return;
    const size_t first_cell = first_cell_of(view, first);
    grades += first_cell;
    const struct beam beam = {view.cities, width * view.cities, view.first_tour + first, first_cell,
                              grades};
    // A thread reads only the grades that it wrote.
    for (int cell = (int)threadIdx.x; cell < beam.cells; cell += (int)blockDim.x)
        grades[cell] = from.visited[first_cell + cell]
                           ? 0
                           : grade_of(likelihood_of(&beam, from, scores, cell));
    int *sums = (int *)shared_memory(), *kept = sums + MOST_THREADS / WARP;
    keep_best(&beam, width, sums, kept);
    for (int i = warp_number(); i < width; i += (int)blockDim.x / WARP) {
        int earlier = 0;
        for (int other = lane_number(); other < width; other += WARP)
            earlier += kept[other] < kept[i];
        extend(&beam, kept[i], warp_read(warp_running_sum(earlier), WARP - 1), scores, from, to);
    }
}

void gpu_branch(struct stream *stream, const struct pack *pack, const float *scores, int width,
                const struct partial_tours *from, const struct partial_tours *to) {
    uint32_t *grades = (uint32_t *)stream_scratch(stream, sizeof *grades * pack->cells);
    const int warps = divide_up(width * pack->max_cities, CELLS_PER_THREAD * WARP);
    const int threads = warps * WARP < MOST_THREADS ? warps * WARP : MOST_THREADS;
    const int shared_bytes = (int)sizeof(int) * (MOST_THREADS / WARP + width);
    launch(stream, "extend the beams",
           grid{pack->count, pack->max_tours / width, threads, shared_bytes}, branch_kernel,
           pack->device_views, scores, width, *from, *to, grades);
}
