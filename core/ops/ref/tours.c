// The ops that keep partial tours and read their state.
#include "core/ops/pack.h"
#include "core/ops/ref/ref.h"

#include <string.h>

void ref_begin_tours(UNUSED_STREAM, const struct pack *pack, int width,
                     const struct partial_tours *tours) {
    memset(tours->visited, 0, pack->cells);
    FOR_EACH_VIEW (pack) {
        for (int index = 0; index < view->tours; index++) {
            int cell = view->first_cell + index * view->cities;
            int start = (view->first_start + index) / width;
            tours->order[cell] = start;
            tours->visited[cell + start] = 1;
            tours->length[view->first_tour + index] = 1;
        }
    }
}

void ref_trace(UNUSED_STREAM, const struct pack *pack, const int32_t *labels,
               const struct stretch *stretches, const struct partial_tours *tours, int32_t *next) {
    memset(tours->visited, 0, pack->cells);
    FOR_EACH_VIEW (pack) {
        const int n = view->cities;
        const int32_t *label = labels + view->first_row;
        for (int index = 0, row = view->first_tour; index < view->tours; index++, row++) {
            const struct stretch stretch = stretches[row];
            int32_t *order = tours->order + view->first_cell + index * n;
            uint8_t *visited = tours->visited + view->first_cell + index * n;
            int position = stretch.start;
            for (int i = 0; i < stretch.length; i++) {
                order[i] = label[position];
                visited[order[i]] = 1;
                position += stretch.direction;
                position += position < 0 ? n : position == n ? -n : 0;
            }
            tours->length[row] = stretch.length;
            int behind = (stretch.start - stretch.direction + n) % n;
            next[2 * row] = label[position];
            next[2 * row + 1] = label[stretch.length == 1 ? behind : position];
        }
    }
}

void ref_query(UNUSED_STREAM, const struct pack *pack, const struct decoder *decoder,
               const struct partial_tours *tours, struct matrix out) {
    FOR_EACH_VIEW (pack) {
        for (int index = 0; index < view->tours; index++) {
            struct tour_state tour = tour_state(tours, view, index);
            if (tour.length == view->cities)
                continue;
            double sums[MAX_DIM] = {0};
            for (int city = 0; city < view->cities; city++)
                for (int d = 0; !tour.visited[city] && d < out.columns; d++)
                    sums[d] += matrix_row(decoder->mean, view->first_row + city)[d];
            const float *first = matrix_row(decoder->first, view->first_row + tour.first);
            const float *last = matrix_row(decoder->last, view->first_row + tour.last);
            for (int d = 0; d < out.columns; d++)
                matrix_row(out, tour.row)[d] =
                    sums[d] / (view->cities - tour.length) + first[d] + last[d];
        }
    }
}

void ref_query_back(UNUSED_STREAM, const struct pack *pack, const struct partial_tours *tours,
                    struct matrix d_out, struct matrix d_first, struct matrix d_last,
                    struct matrix d_mean) {
    FOR_EACH_VIEW (pack) {
        for (int index = 0; index < view->tours; index++) {
            struct tour_state tour = tour_state(tours, view, index);
            for (int column = 0; column < d_out.columns; column++) {
                float d = matrix_row(d_out, tour.row)[column];
                matrix_row(d_first, view->first_row + tour.first)[column] += d;
                matrix_row(d_last, view->first_row + tour.last)[column] += d;
                for (int city = 0; city < view->cities; city++)
                    if (!tour.visited[city])
                        matrix_row(d_mean, view->first_row + city)[column] +=
                            d / (view->cities - tour.length);
            }
        }
    }
}
