// The choice of a tour's next city. Few cities are ever likely, so vectors pick those out first.
#include "core/ops/cpu/simd/simd.h"
#include "core/ops/pack.h"
#include "core/ops/ref/ref.h"

// MAX_CITIES scores this low together have less probability than a float can tell from 1.
static const float NEGLIGIBLE = -24;

// A tour's scores from `first` on, and NaN past the last city.
INLINE vec scores_at(const float *scores, int first, int cities) {
    if (first + LANES <= cities)
        return vec_load(scores + first);
    vec rest = vec_of(NAN);
    for (int lane = 0; first + lane < cities; lane++)
        rest[lane] = scores[first + lane];
    return rest;
}

static int drawn_city(const float *scores, int cities, float draw) {
    float sum = 0;
    for (int first = 0; first < cities; first += LANES) {
        const vec score = scores_at(scores, first, cities), chance = vec_exp2(score * LOG2_E);
        for (unsigned lanes = vec_bits(score > NEGLIGIBLE); lanes; lanes &= lanes - 1) {
            sum += chance[__builtin_ctz(lanes)];
            if (sum > draw)
                return first + __builtin_ctz(lanes);
        }
    }
    return -1;
}

void SIMD(select)(UNUSED_STREAM, const struct pack *pack, const float *scores, const float *draws,
                  const struct partial_tours *tours) {
    FOR_EACH_VIEW (pack) {
        for (int index = 0; index < view->tours; index++) {
            const struct tour_state tour = tour_state(tours, view, index);
            const int drawn = draws && tour.length < view->cities
                                  ? drawn_city(scores + tour.cell, view->cities, draws[tour.row])
                                  : -1;
            ref_extend(tours, view, index, scores, drawn);
        }
    }
}

// The likeliest extensions of a beam so far, as a heap of keys with the worst on top. A key has the
// likelihood in its upper half, and is higher for a lower cell.
struct shortlist {
    int count, width;
    int64_t heap[MAX_BEAM];
};

// Floats and whole numbers of one sign are in the same order, and of the other sign in reverse.
static int64_t key_of(float likelihood, int cell) {
    int32_t bits = 0;
    memcpy(&bits, &likelihood, sizeof bits);
    return (bits < 0 ? INT32_MIN - bits : bits) * ((int64_t)1 << 32) + (INT32_MAX - cell);
}

static int cell_of(int64_t key) {
    return INT32_MAX - (int32_t)key;
}

static void admit(struct shortlist *list, int64_t key) {
    int64_t *heap = list->heap;
    int hole = 0;
    if (list->count < list->width) {
        for (hole = list->count++; hole > 0 && key < heap[(hole - 1) / 2]; hole = (hole - 1) / 2)
            heap[hole] = heap[(hole - 1) / 2];
    } else if (key > *heap) {
        for (int child = 1; child < list->count; hole = child, child = 2 * hole + 1) {
            child += child + 1 < list->count && heap[child + 1] < heap[child];
            if (heap[child] > key)
                break;
            heap[hole] = heap[child];
        }
    } else {
        return;
    }
    heap[hole] = key;
}

struct beam {
    int width, cities;
    const float *likelihood; // [width]
    const float *scores;     // [width, cities]
    const uint8_t *visited;  // the same
};

// Each tour has an extension as likely as this, so a less likely one is not kept.
static float surely_reached(const struct beam *beam) {
    float least = INFINITY;
    for (int tour = 0; tour < beam->width; tour++) {
        vec tops = vec_of(-INFINITY);
        for (int first = 0; first < beam->cities; first += LANES)
            tops =
                vec_max(scores_at(beam->scores + tour * beam->cities, first, beam->cities), tops);
        tops += beam->likelihood[tour];
        if (vec_bits(tops >= least))
            continue;
        least = -INFINITY;
        for (int lane = 0; lane < LANES; lane++)
            least = tops[lane] > least ? tops[lane] : least;
    }
    return least;
}

static void fill_shortlist(struct shortlist *list, const struct beam *beam) {
    const float least = surely_reached(beam);
    for (int tour = 0, row = 0; tour < beam->width; tour++, row += beam->cities) {
        for (int first = 0; first < beam->cities; first += LANES) {
            const vec sums =
                beam->likelihood[tour] + scores_at(beam->scores + row, first, beam->cities);
            const vec likelihood = vec_max(sums, vec_of(-INFINITY));
            for (unsigned lanes = vec_bits(likelihood >= least); lanes; lanes &= lanes - 1) {
                const int lane = __builtin_ctz(lanes), cell = row + first + lane;
                if (first + lane < beam->cities && !beam->visited[cell])
                    admit(list, key_of(likelihood[lane], cell));
            }
        }
    }
}

static void branch_beam(const struct view *view, int first, const float *scores, int width,
                        const struct partial_tours *from, const struct partial_tours *to) {
    const struct tour_state head = tour_state(from, view, first);
    struct shortlist list; // too large to zero for nothing
    list.count = 0;
    list.width = width;
    fill_shortlist(&list, &(struct beam){width, view->cities, from->likelihood + head.row,
                                         scores + head.cell, head.visited});
    int cells[MAX_BEAM];
    for (int i = 0; i < list.count; i++)
        cells[i] = cell_of(list.heap[i]);
    for (int i = 0; i < list.count; i++) {
        int place = 0;
        for (int other = 0; other < list.count; other++)
            place += cells[other] < cells[i];
        ref_graft(view, head.cell + cells[i], scores, from, to, first + place);
    }
}

void SIMD(branch)(UNUSED_STREAM, const struct pack *pack, const float *scores, int width,
                  const struct partial_tours *from, const struct partial_tours *to) {
    FOR_EACH_VIEW (pack)
        for (int first = 0; first < view->tours; first += width)
            branch_beam(view, first, scores, width, from, to);
}
