// Every op against the reference. Usage: ops_test [MODULE]
#include "core/base/macros.h"
#include "core/ops/pack.h"
#include "tests/unit/backends.h"
#include "tests/unit/trial_inputs.h"

#include <math.h>

COMPARISON(neighbours) {
    find_neighbours(t, trial_uniform(t, 2 * t->pack.rows, 0, 1));
}

COMPARISON(neighbours_on_a_grid_with_ties_and_duplicates) {
    float *grid = ARENA_NEW(&t->arena, float, 2 * t->pack.rows);
    for (int i = 0; i < 2 * t->pack.rows; i++)
        grid[i] = random_below(&t->random, 8) / 7.0F;
    find_neighbours(t, trial_exact(t, grid, 2 * t->pack.rows * sizeof *grid));
}

static void apply_linear(struct trial *t, struct matrix in, int out, bool relu) {
    struct linear layer = {.in = in.columns, .out = out};
    layer.weight = trial_uniform(t, layer.in * out, -0.3F, 0.3F);
    layer.bias = trial_uniform(t, out, -1, 1);
    t->ops->linear(t->stream, &t->pack, in, &layer, relu, trial_matrix(t, t->pack.rows, out, 0));
}

COMPARISON(linear) {
    apply_linear(t, (struct matrix){trial_uniform(t, 2 * t->pack.rows, 0, 1), 2, 2}, t->dim, false);
    apply_linear(t, trial_matrix(t, t->pack.rows, t->dim, 1), 52, true);
    apply_linear(t, trial_matrix(t, t->pack.rows, t->dim + 8, 1), t->dim, false);
}

COMPARISON(add_norm) {
    struct norm norm;
    norm.weight = trial_uniform(t, t->dim, -1, 1);
    norm.bias = trial_uniform(t, t->dim, -1, 1);
    struct matrix x = trial_matrix(t, t->pack.rows, t->dim, 1);
    struct matrix addend = trial_matrix(t, t->pack.rows, t->dim, 3);
    t->ops->add_norm(t->stream, &t->pack, x, addend, &norm,
                     trial_matrix(t, t->pack.rows, t->dim, 0));
    t->ops->add_norm(t->stream, &t->pack, x, addend, &norm, x);
}

// The larger scale takes the scores past what exp() can hold.
COMPARISON(attention_of_cities) {
    struct decoder decoder = random_decoder(t);
    for (int scale = 1; scale <= 30; scale += 29) {
        struct matrix queries = trial_matrix(t, t->pack.rows, t->dim, scale);
        t->ops->attention(t->stream, &t->pack, queries, &decoder.attention, NULL,
                          trial_matrix(t, t->pack.rows, t->dim, 0));
    }
}

TRAINING_COMPARISON(attention_of_tours) {
    struct decoder decoder = random_decoder(t);
    struct partial_tours tours = random_tours(t, true);
    struct matrix queries = trial_matrix(t, t->pack.tours, t->dim, 2);
    t->ops->attention(t->stream, &t->pack, queries, &decoder.attention, &tours,
                      trial_matrix(t, t->pack.tours, t->dim, 0));
}

COMPARISON(neighbour_attention) {
    const int rows = t->pack.rows, heads = t->dim == 128 ? 4 : t->dim / HEAD_DIM;
    struct neighbourhood neighbourhood = find_neighbours(t, trial_uniform(t, 2 * rows, 0, 1));
    struct matrix queries = trial_matrix(t, rows, heads * NEIGHBOUR_FEATURES, 2);
    struct matrix values = trial_matrix(t, rows, heads * LOCAL_HEAD_DIM, 1);
    t->ops->neighbour_attention(t->stream, &t->pack, queries, values, neighbourhood,
                                trial_matrix(t, rows, heads * LOCAL_HEAD_DIM, 0));
}

COMPARISON(begin_tours) {
    for (int width = 1; width <= 3; width += 2) {
        struct partial_tours tours = random_tours(t, true);
        t->ops->begin_tours(t->stream, &t->pack, width, &tours);
    }
}

TRAINING_COMPARISON(query) {
    struct decoder decoder = random_decoder(t);
    struct partial_tours tours = random_tours(t, true);
    t->ops->query(t->stream, &t->pack, &decoder, &tours, trial_matrix(t, t->pack.tours, t->dim, 0));
}

COMPARISON(pointer) {
    struct decoder decoder = random_decoder(t);
    struct partial_tours tours = random_tours(t, true);
    struct matrix glimpses = trial_matrix(t, t->pack.tours, t->dim, 1);
    t->ops->pointer(t->stream, &t->pack, glimpses, &decoder.pointer, &tours,
                    trial_poisoned(t, t->pack.cells));
}

// Log-probabilities for these tours. Whole numbers, and some -INFINITY, if `tied`.
static const float *random_scores(struct trial *t, const struct partial_tours *tours, bool tied) {
    const uint8_t *visited = trial_download(t, tours->visited, t->pack.cells);
    float *scores = ARENA_NEW(&t->arena, float, t->pack.cells);
    for (int i = 0; i < t->pack.cells; i++) {
        const float score = -1 - 12 * (float)random_unit(&t->random);
        scores[i] = visited[i] || (tied && score < -10) ? -INFINITY : tied ? floorf(score) : score;
    }
    return trial_exact(t, scores, t->pack.cells * sizeof *scores);
}

COMPARISON(select_with_ties) {
    struct partial_tours tours = random_tours(t, true);
    t->ops->select(t->stream, &t->pack, random_scores(t, &tours, true), NULL, &tours);
}

// The probabilities add up to less than some of the draws.
TRAINING_COMPARISON(select_with_draws) {
    struct partial_tours tours = random_tours(t, false);
    const float *scores = random_scores(t, &tours, false);
    t->ops->select(t->stream, &t->pack, scores, trial_uniform(t, t->pack.tours, 0, 1), &tours);
}

// Each view by itself, in as many beams up to three as its tours divide into.
static void branch_views(struct trial *t, const float *scores, struct partial_tours from) {
    struct partial_tours to = random_tours(t, false);
    to.likelihood = zeros(t, t->pack.tours, sizeof(float));
    for (int i = 0; i < t->pack.count; i++) {
        struct pack one = t->pack;
        one.count = 1;
        one.views += i;
        one.device_views += i;
        one.max_tours = one.views->tours;
        int beams = one.max_tours % 3 == 0 ? 3 : one.max_tours % 2 == 0 ? 2 : 1;
        if (one.max_tours > 0)
            t->ops->branch(t->stream, &one, scores, one.max_tours / beams, &from, &to);
    }
}

TRAINING_COMPARISON(branch) {
    struct partial_tours tours = random_tours(t, false);
    tours.likelihood = trial_uniform(t, t->pack.tours, -3, 0);
    branch_views(t, random_scores(t, &tours, false), tours);
}

COMPARISON(branch_with_ties_and_nan) {
    struct partial_tours tours = random_tours(t, false);
    tours.likelihood = zeros(t, t->pack.tours, sizeof(float));
    branch_views(t, random_scores(t, &tours, true), tours);
    branch_views(t, trial_poisoned(t, t->pack.cells), tours);
}

// Returns how many of the tours differ from `expected`, if that is given.
static int check_tours(struct trial *t, const int32_t *device_order, const int32_t *expected) {
    const int32_t *order = trial_download(t, device_order, t->pack.cells * sizeof *order);
    int different = 0;
    FOR_EACH_VIEW (&t->pack) {
        for (int tour = 0; tour < view->tours; tour++) {
            bool seen[MAX_CITIES] = {0}, same = true;
            int cell = view->first_cell + tour * view->cities;
            assert_int_equal(order[cell], view->first_start + tour);
            for (int i = cell; i < cell + view->cities; i++) {
                assert_in_range(order[i], 0, view->cities - 1);
                assert_false(seen[order[i]]);
                seen[order[i]] = true;
                same &= !expected || order[i] == expected[i];
            }
            different += !same;
        }
    }
    return different;
}

static const int32_t *roll_out_unfused(struct trial *t, const struct decoder *decoder) {
    struct partial_tours tours = random_tours(t, true);
    struct matrix queries = trial_matrix(t, t->pack.tours, t->dim, 0);
    struct matrix glimpses = trial_matrix(t, t->pack.tours, t->dim, 0);
    float *scores = trial_poisoned(t, t->pack.cells);
    t->ops->begin_tours(t->stream, &t->pack, 1, &tours);
    for (int length = 1; length < t->pack.max_cities; length++) {
        t->ops->query(t->stream, &t->pack, decoder, &tours, queries);
        t->ops->attention(t->stream, &t->pack, queries, &decoder->attention, &tours, glimpses);
        t->ops->pointer(t->stream, &t->pack, glimpses, &decoder->pointer, &tours, scores);
        t->ops->select(t->stream, &t->pack, scores, NULL, &tours);
    }
    return tours.order;
}

static const int32_t *roll_out_fused(struct trial *t, const struct decoder *decoder) {
    int32_t *order = zeros(t, t->pack.cells, sizeof *order);
    assert_true(t->ops->rollout(t->stream, &t->pack, decoder, order, NULL));
    return order;
}

static void compare_rollouts(struct trial *t, struct trial *reference) {
    struct decoder decoder = random_decoder(t), same_decoder = random_decoder(reference);
    const int32_t *expected = roll_out_unfused(reference, &same_decoder);
    int turned_by_a_near_tie = check_tours(t, roll_out_fused(t, &decoder), expected);
    assert_in_range(turned_by_a_near_tie, 0, 1);
}

TEST(fused_rollout) {
    for_each_shape(compare_rollouts);
}

static void roll_out_on_nan(struct trial *t, struct trial *reference) {
    (void)reference;
    struct decoder decoder = random_decoder(t);
    decoder.last = trial_matrix(t, t->pack.rows, t->dim, 0);
    decoder.pointer.offsets = trial_matrix(t, t->pack.rows, 1, 0);
    check_tours(t, roll_out_fused(t, &decoder), NULL);

    struct partial_tours tours = random_tours(t, true);
    const float *scores = trial_poisoned(t, t->pack.cells);
    t->ops->begin_tours(t->stream, &t->pack, 1, &tours);
    for (int length = 1; length < t->pack.max_cities; length++)
        t->ops->select(t->stream, &t->pack, scores, NULL, &tours);
    check_tours(t, tours.order, NULL);
}

TEST(scores_that_are_nan_still_give_tours) {
    for_each_shape(roll_out_on_nan);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours),
        cmocka_unit_test(neighbours_on_a_grid_with_ties_and_duplicates),
        cmocka_unit_test(linear),
        cmocka_unit_test(add_norm),
        cmocka_unit_test(attention_of_cities),
        cmocka_unit_test(attention_of_tours),
        cmocka_unit_test(neighbour_attention),
        cmocka_unit_test(begin_tours),
        cmocka_unit_test(query),
        cmocka_unit_test(pointer),
        cmocka_unit_test(select_with_ties),
        cmocka_unit_test(select_with_draws),
        cmocka_unit_test(branch),
        cmocka_unit_test(branch_with_ties_and_nan),
        cmocka_unit_test(fused_rollout),
        cmocka_unit_test(scores_that_are_nan_still_give_tours),
    };
    return run_on_backends(tests, COUNT(tests), argc > 1 ? argv[1] : NULL, false);
}
