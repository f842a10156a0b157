// The choice of a tour's next city.
#include "core/ops/pack.h"
#include "core/ops/ref/ref.h"

#include <math.h>
#include <string.h>

static void append(const struct partial_tours *tours, int row, int cell, int city) {
    tours->order[cell + tours->length[row]++] = city;
    tours->visited[cell + city] = 1;
}

void ref_extend(const struct partial_tours *tours, const struct view *view, int index,
                const float *scores, int city) {
    const struct tour_state tour = tour_state(tours, view, index);
    const float *score = scores + tour.cell;
    if (city < 0)
        for (int other = 0; other < view->cities; other++)
            if (!tour.visited[other] && (city < 0 || score[other] > score[city]))
                city = other;
    if (city >= 0)
        append(tours, tour.row, tour.cell, city);
}

void ref_select(UNUSED_STREAM, const struct pack *pack, const float *scores, const float *draws,
                const struct partial_tours *tours) {
    FOR_EACH_VIEW (pack) {
        for (int index = 0; index < view->tours; index++) {
            const struct tour_state tour = tour_state(tours, view, index);
            double sum = 0;
            int drawn = -1;
            for (int city = 0; draws && drawn < 0 && city < view->cities; city++) {
                sum += tour.visited[city] ? 0 : expf(scores[tour.cell + city]);
                drawn = sum > draws[tour.row] ? city : -1;
            }
            ref_extend(tours, view, index, scores, drawn);
        }
    }
}

static float likelihood_of(const struct view *view, int cell, const float *scores,
                           const struct partial_tours *tours) {
    const int row = view->first_tour + (cell - view->first_cell) / view->cities;
    const float likelihood = tours->likelihood[row] + scores[cell];
    return isnan(likelihood) ? -INFINITY : likelihood;
}

void ref_graft(const struct view *view, int cell, const float *scores,
               const struct partial_tours *from, const struct partial_tours *to, int index) {
    const struct tour_state parent =
        tour_state(from, view, (cell - view->first_cell) / view->cities);
    const int row = view->first_tour + index, target = view->first_cell + index * view->cities;
    memcpy(to->order + target, from->order + parent.cell, parent.length * sizeof *to->order);
    memcpy(to->visited + target, parent.visited, view->cities);
    to->length[row] = parent.length;
    to->likelihood[row] = likelihood_of(view, cell, scores, from);
    append(to, row, target, cell - parent.cell);
}

// An extension is kept if fewer than `width` of its beam are better.
static bool is_kept(const struct view *view, int cell, int begin, const float *scores, int width,
                    const struct partial_tours *tours) {
    const float own = likelihood_of(view, cell, scores, tours);
    int better = 0;
    for (int other = begin; other < begin + width * view->cities && better < width; other++) {
        const float rival = likelihood_of(view, other, scores, tours);
        better += !tours->visited[other] && (rival > own || (rival == own && other < cell));
    }
    return better < width;
}

void ref_branch(UNUSED_STREAM, const struct pack *pack, const float *scores, int width,
                const struct partial_tours *from, const struct partial_tours *to) {
    FOR_EACH_VIEW (pack) {
        for (int first = 0; first < view->tours; first += width) {
            const int begin = view->first_cell + first * view->cities;
            for (int cell = begin, index = first; index < first + width; cell++)
                if (!from->visited[cell] && is_kept(view, cell, begin, scores, width, from))
                    ref_graft(view, cell, scores, from, to, index++);
        }
    }
}
