// A step of beam search.
#include "core/ops/pack.h"
#include "core/ops/ref/ref.h"

#include <math.h>
#include <string.h>

struct extension {
    float likelihood;
    int16_t tour, city;
};

// The likeliest extensions so far, as a heap with the worst on top.
struct shortlist {
    int count, width;
    struct extension heap[MAX_BEAM];
};

static int rank_of(struct extension extension) {
    return extension.tour * MAX_CITIES + extension.city;
}

static bool is_worse(struct extension a, struct extension b) {
    return a.likelihood < b.likelihood || (a.likelihood == b.likelihood && rank_of(a) > rank_of(b));
}

static void admit(struct shortlist *list, struct extension extension) {
    struct extension *heap = list->heap;
    int hole = 0;
    if (list->count < list->width) {
        for (hole = list->count++; hole > 0 && is_worse(extension, heap[(hole - 1) / 2]);
             hole = (hole - 1) / 2)
            heap[hole] = heap[(hole - 1) / 2];
    } else {
        for (int child = 1; child < list->count; hole = child, child = 2 * hole + 1) {
            child += child + 1 < list->count && is_worse(heap[child + 1], heap[child]);
            if (!is_worse(heap[child], extension))
                break;
            heap[hole] = heap[child];
        }
    }
    heap[hole] = extension;
}

static void consider_tour(struct shortlist *list, int index, struct tour_state tour, int cities,
                          float likelihood, const float *scores) {
    int city = 0;
    for (; city < cities && list->count < list->width; city++)
        if (!tour.visited[city])
            admit(list,
                  (struct extension){fmaxf(likelihood + scores[city], -INFINITY), index, city});
    for (; city < cities; city++)
        if (likelihood + scores[city] > list->heap->likelihood && !tour.visited[city])
            admit(list, (struct extension){likelihood + scores[city], index, city});
}

// Where an extension stands among those that are kept.
static int place_of(const struct shortlist *list, struct extension extension) {
    int place = 0;
    for (int i = 0; i < list->count; i++)
        place += rank_of(list->heap[i]) < rank_of(extension);
    return place;
}

static void branch_beam(const struct view *view, int first, const float *scores, int width,
                        const struct partial_tours *from, const struct partial_tours *to) {
    struct shortlist list; // too large to zero for nothing
    list.count = 0;
    list.width = width;
    for (int index = 0; index < width; index++) {
        const struct tour_state tour = tour_state(from, view, first + index);
        consider_tour(&list, index, tour, view->cities, from->likelihood[tour.row],
                      scores + tour.cell);
    }
    for (int i = 0; i < list.count; i++) {
        const struct extension kept = list.heap[i];
        const struct tour_state parent = tour_state(from, view, first + kept.tour);
        const int index = first + place_of(&list, kept);
        const int cell = view->first_cell + index * view->cities;
        memcpy(to->order + cell, from->order + parent.cell, parent.length * sizeof *to->order);
        memcpy(to->visited + cell, parent.visited, view->cities);
        to->order[cell + parent.length] = kept.city;
        to->visited[cell + kept.city] = 1;
        to->length[view->first_tour + index] = parent.length + 1;
        to->likelihood[view->first_tour + index] = kept.likelihood;
    }
}

void ref_branch(UNUSED_STREAM, const struct pack *pack, const float *scores, int width,
                const struct partial_tours *from, const struct partial_tours *to) {
    FOR_EACH_VIEW (pack)
        for (int first = 0; first < view->tours; first += width)
            branch_beam(view, first, scores, width, from, to);
}
