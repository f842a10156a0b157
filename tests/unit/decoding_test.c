// Sampling, beam search and 2-opt on a small network. Usage: decoding_test [MODULE]
#include "core/base/macros.h"
#include "core/net/network.h"
#include "core/problem/distributions.h"
#include "core/problem/tour.h"
#include "core/solve.h"
#include "tests/unit/backends.h"
#include "tests/unit/models.h"

#include <math.h>
#include <string.h>

static struct arena arena;
static struct solver solver;
static const struct weights *weights;

static void open_solver(void) {
    struct error error;
    solver = (struct solver){.device = device_under_test()};
    weights = random_weights(small_architecture(true), &arena);
    solver.net = net_open(weights, solver.device, &error);
    assert_ok(solver.net, &error);
}

static int close_solver(void **state) {
    (void)state;
    net_close(solver.net);
    solver.net = NULL;
    arena_free(&arena);
    return 0;
}

// From one start in one view.
static struct request neural(int n, enum decode decode, int width) {
    struct request request = {
        .method = METHOD_NEURAL, .augmentations = 1, .starts = 1, .decode = decode, .width = width};
    struct random random = random_stream(0, n);
    struct error error;
    assert_ok(
        distribution_draw(DISTRIBUTION_UNIFORM, n, &random, &arena, &request.instance, &error),
        &error);
    return request;
}

static struct job begun(const struct request *request) {
    struct job job = {.request = request, .budget = budget_share(NULL, 1), .arena = &arena};
    struct error error;
    assert_ok(solve_begin(&solver, &job, &error), &error);
    return job;
}

static struct answer ended(struct job job) {
    struct error error;
    assert_ok(solve_end(&solver, &job, &error), &error);
    return job.answer;
}

static struct answer answer_to(struct request request) {
    struct job job = begun(&request);
    if (job.rollouts)
        net_roll_out_all(solver.net, NULL, job.rollouts);
    const struct answer answer = ended(job);
    assert_false(answer.cut_short);
    return answer;
}

TEST(a_beam_of_one_is_greedy) {
    open_solver();
    for (int n = 1; n <= 21; n += n < 3 ? 1 : 18) {
        struct request beam = neural(n, DECODE_BEAM, 1), greedy = neural(n, DECODE_GREEDY, 0);
        beam.starts = greedy.starts = 3;
        assert_memory_equal(answer_to(beam).tour, answer_to(greedy).tour, n * sizeof(int));
    }
}

TEST(a_beam_that_holds_every_tour_finds_the_shortest) {
    open_solver();
    struct request exact = neural(7, DECODE_GREEDY, 0);
    const double greedy = answer_to(exact).length;
    exact.method = METHOD_SEARCH;
    const double shortest = answer_to(exact).length;
    assert_true(shortest < greedy);
    assert_near(answer_to(neural(7, DECODE_BEAM, MAX_WIDTH)).length, shortest, 1e-12);
}

// The tours of each wave pass through here on their way from the device.
static struct {
    const struct ops *ops;
    int32_t order[4 * MAX_WIDTH];
    size_t bytes;
} tapped;

static void tapped_download(struct stream *stream, void *host, const void *from, size_t bytes) {
    assert_true(tapped.bytes + bytes <= sizeof tapped.order);
    tapped.ops->download(stream, (char *)tapped.order + tapped.bytes, from, bytes);
    tapped.ops->download(stream, host, from, bytes);
    tapped.bytes += bytes;
}

static const int32_t *all_tours(struct request request) {
    struct ops ops = *(tapped.ops = solver.device->ops);
    ops.download = tapped_download;
    tapped.bytes = 0;
    struct solver untapped = solver;
    solver.device->ops = &ops;
    solver.net = net_open(weights, solver.device, &(struct error){0});
    answer_to(request);
    net_close(solver.net);
    solver = untapped;
    solver.device->ops = tapped.ops;
    assert_int_equal(tapped.bytes,
                     sizeof(int) * request.starts * request.width * request.instance.n);
    return tapped.order;
}

// Of the six tours of four cities from city 0, by their second and third cities.
static void tour_probabilities(const struct request *request, double probabilities[4][4]) {
    struct error error;
    struct model model;
    assert_ok(model_open(&model, weights, solver.device, &error), &error);
    struct pass *pass = pass_open(&model, false, &error);
    assert_ok(pass, &error);
    assert_ok(pass_load(pass, &(struct view_task){begun(request).rollouts, 0}, 1, &error), &error);
    pass->views->tours = 4;
    pass_arrange(pass);
    encoder_run(pass);
    const struct decoder decoder = decoder_begin(pass);
    const int32_t order[4][4] = {{0}, {0, 1}, {0, 2}, {0, 3}}, lengths[4] = {1, 2, 2, 2};
    const uint8_t visited[4][4] = {{1}, {1, 1}, {1, 0, 1}, {1, 0, 0, 1}};
    pass->ops->upload(pass->stream, pass->tours.order, order, sizeof order);
    pass->ops->upload(pass->stream, pass->tours.length, lengths, sizeof lengths);
    pass->ops->upload(pass->stream, pass->tours.visited, visited, sizeof visited);
    decoder_score(pass, &decoder);
    float scores[4][4];
    pass->ops->download(pass->stream, scores, pass->scores, sizeof scores);
    assert_ok(pass_finish(pass, &error), &error);
    for (int second = 0; second < 4; second++)
        for (int third = 0; third < 4; third++)
            probabilities[second][third] = exp((double)scores[0][second] + scores[second][third]);
    pass_close(pass);
    model_close(&model);
}

// Random weights are nearly sure of each city. These leave several tours likely.
static void soften_pointer(void) {
    weights = random_weights(small_architecture(false), &arena);
    for (const struct parameter *p = weights->table; p < weights->table + weights->parameter_count;
         p++)
        for (size_t k = 0; strstr(p->name, "decoder.multi_head_combine") && k < p->count; k++)
            weights->values[p->offset + k] *= 0.1F;
}

TEST(samples_follow_the_networks_probabilities) {
    open_solver();
    soften_pointer();
    const struct request request = neural(4, DECODE_SAMPLE, MAX_WIDTH);
    double probabilities[4][4];
    tour_probabilities(&request, probabilities);
    int counts[4][4] = {0}, common = 0;
    const int32_t *tours = all_tours(request);
    for (int i = 0; i < MAX_WIDTH; i++)
        counts[tours[4 * i + 1]][tours[4 * i + 2]]++;
    for (int i = 0; i < 16; i++) {
        const double p = probabilities[i / 4][i % 4], expected = MAX_WIDTH * p;
        const int count = counts[i / 4][i % 4];
        assert_true(fabs(count - expected) <= 4 * sqrt(expected * (1 - p)));
        common += p > 0.05;
    }
    assert_true(common >= 4);
}

TEST(a_beam_keeps_the_likeliest_tours) {
    open_solver();
    soften_pointer();
    const struct request request = neural(4, DECODE_BEAM, 4);
    double probabilities[4][4], least_kept = 1;
    tour_probabilities(&request, probabilities);
    const int32_t *tours = all_tours(request);
    for (int i = 0; i < 4; i++) {
        double *kept = &probabilities[tours[4 * i + 1]][tours[4 * i + 2]];
        least_kept = fmin(least_kept, *kept);
        *kept = 0;
    }
    for (int i = 0; i < 16; i++)
        assert_true(probabilities[i / 4][i % 4] < least_kept);
}

TEST(the_seed_decides_the_samples_and_more_of_them_keep_the_first) {
    open_solver();
    soften_pointer();
    enum { N = 9 };
    struct request request = neural(N, DECODE_SAMPLE, 2);
    request.starts = 2;
    int32_t few[4][N];
    memcpy(few, all_tours(request), sizeof few);
    assert_true(few[1][0] == 0 && few[2][0] == 1);
    assert_memory_not_equal(few[0], few[1], sizeof few[0]);
    request.width = 3;
    const int32_t *more = all_tours(request);
    assert_memory_equal(more, few[0], 2 * sizeof few[0]);
    assert_memory_equal(more + 3 * N, few[2], 2 * sizeof few[0]);
    request.seed = 1;
    assert_memory_not_equal(all_tours(request), few[0], 2 * sizeof few[0]);
}

TEST(tours_are_the_same_in_any_batch_and_any_waves) {
    open_solver();
    struct request requests[] = {neural(9, DECODE_SAMPLE, 7), neural(7, DECODE_GREEDY, 0),
                                 neural(10, DECODE_BEAM, 5), neural(11, DECODE_GREEDY, 0)};
    requests[3].polish = POLISH_TWO_OPT;
    struct job jobs[COUNT(requests)];
    struct view_task tasks[2 * COUNT(requests)];
    for (int i = 0; i < COUNT(requests); i++) {
        requests[i].starts = 5;
        requests[i].augmentations = 2;
        jobs[i] = begun(&requests[i]);
        for (int view = 0; view < 2; view++)
            tasks[2 * i + view] = (struct view_task){jobs[i].rollouts, view};
    }
    const double batch_work = solver.device->batch_work;
    solver.device->batch_work = 1;
    struct pool *pool = pool_open(3, &(struct error){0});
    net_roll_out(solver.net, pool, tasks, COUNT(tasks), NULL, NULL);
    pool_close(pool);
    solver.device->batch_work = batch_work;
    for (int i = 0; i < COUNT(requests); i++) {
        const struct answer together = ended(jobs[i]);
        assert_false(together.cut_short);
        assert_memory_equal(together.tour, answer_to(requests[i]).tour,
                            requests[i].instance.n * sizeof(int));
    }
}

TEST(polish_shortens_each_decoders_tour_and_keeps_a_set_last_stop) {
    open_solver();
    for (enum decode decode = DECODE_GREEDY; decode <= DECODE_BEAM; decode++) {
        struct request request = neural(18, decode, decode == DECODE_GREEDY ? 0 : 2);
        request.instance.end = 5;
        const double rough = answer_to(request).length;
        request.polish = POLISH_TWO_OPT;
        const struct answer polished = answer_to(request);
        assert_true(polished.length < rough && polished.tour[17] == 5);
    }
}

static atomic_bool cancelled;
static int steps_until_cancel;

static void cancelling_query(struct stream *stream, const struct pack *pack,
                             const struct decoder *decoder, const struct partial_tours *tours,
                             struct matrix out) {
    assert_false(cancelled);
    cancelled = --steps_until_cancel == 0;
    tapped.ops->query(stream, pack, decoder, tours, out);
}

TEST(cancelling_ends_the_work_at_the_next_step_and_keeps_the_finished_waves) {
    open_solver();
    struct ops ops = *(tapped.ops = solver.device->ops);
    ops.query = cancelling_query;
    const double batch_work = solver.device->batch_work;
    solver.device->batch_work = 1;
    solver.device->ops = &ops;
    struct net *net = net_open(weights, solver.device, &(struct error){0});
    for (int i = 0; i < 4; i++) {
        struct request request = neural(6, i % 2 ? DECODE_SAMPLE : DECODE_BEAM, 16);
        request.starts = 3;
        struct job job = begun(&request);
        job.rollouts->budget.cancel = &cancelled;
        cancelled = false;
        steps_until_cancel = i < 2 ? 3 : 8; // a wave takes 5
        net_roll_out_all(net, NULL, job.rollouts);
        struct error error;
        if (i < 2) {
            assert_false(solve_end(&solver, &job, &error));
            assert_error(&error, ERROR_TIME, "before there was any tour");
        } else {
            assert_true(ended(job).cut_short);
        }
    }
    net_close(net);
    solver.device->ops = tapped.ops;
    solver.device->batch_work = batch_work;
}

static void assert_refused(struct request request, const char *pointer) {
    struct job job = {.request = &request, .arena = &arena};
    struct error error;
    assert_false(solve_begin(&solver, &job, &error));
    assert_int_equal(error.kind, ERROR_INVALID);
    assert_string_equal(error.pointer, pointer);
}

TEST(options_that_would_do_nothing_are_refused) {
    open_solver();
    assert_refused(neural(9, DECODE_GREEDY, 2), "/neural/width");
    assert_refused(neural(9, DECODE_BEAM, MAX_WIDTH + 1), "/neural/width");
    struct request request = neural(9, DECODE_BEAM, 0);
    request.method = METHOD_SEARCH;
    assert_refused(request, "/neural/decode");
    request.decode = DECODE_GREEDY;
    request.polish = POLISH_TWO_OPT;
    assert_refused(request, "/neural/polish");
}

TEST(hybrid_takes_the_decoder_and_the_work_counts_its_width) {
    open_solver();
    struct request request = neural(14, DECODE_BEAM, 0), as_much = neural(14, DECODE_SAMPLE, 2);
    request.method = METHOD_HYBRID;
    as_much.starts = DEFAULT_WIDTH / 2;
    const struct job job = begun(&request);
    assert_true(job.answer.width == DEFAULT_WIDTH && net_runs_long(job.rollouts));
    assert_int_equal(job.rollouts->decoding.decode, DECODE_BEAM);
    assert_near(rollouts_view_work(job.rollouts), rollouts_view_work(begun(&as_much).rollouts), 0);
}

int main(int argc, char **argv) {
#define CASE(name) cmocka_unit_test_teardown(name, close_solver)
    const struct CMUnitTest tests[] = {
        CASE(a_beam_of_one_is_greedy),
        CASE(a_beam_that_holds_every_tour_finds_the_shortest),
        CASE(samples_follow_the_networks_probabilities),
        CASE(a_beam_keeps_the_likeliest_tours),
        CASE(the_seed_decides_the_samples_and_more_of_them_keep_the_first),
        CASE(tours_are_the_same_in_any_batch_and_any_waves),
        CASE(polish_shortens_each_decoders_tour_and_keeps_a_set_last_stop),
        CASE(cancelling_ends_the_work_at_the_next_step_and_keeps_the_finished_waves),
        CASE(options_that_would_do_nothing_are_refused),
        CASE(hybrid_takes_the_decoder_and_the_work_counts_its_width),
    };
    return run_on_backends(tests, COUNT(tests), argc > 1 ? argv[1] : NULL, false);
}
