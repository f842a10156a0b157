#include "core/net/pass.h"

#include "core/base/macros.h"
#include "core/base/pool.h"
#include "core/ops/pack.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };

// The most tours of a view that a stepwise decoder takes at once, but for a wider beam. A core
// keeps its wave in the cache, and a GPU needs many tours to be full.
enum { CORE_WAVE = 128, DEVICE_WAVE = 1024 };
_Static_assert((int)MAX_WIDTH <= MAX_BEAM, "the op `branch` takes any beam");

struct pass *pass_open(const struct model *model, bool training, struct error *error) {
    struct pass *pass = calloc(1, sizeof *pass);
    if (!pass) {
        error_no_memory(error);
        return NULL;
    }
    pass->model = model;
    pass->training = training;
    pass->ops = model->device->ops;
    pass->stream = pass->ops->open_stream(model->device, error);
    if (!pass->stream) {
        free(pass);
        return NULL;
    }
    return pass;
}

static void release(struct pass *pass) {
    if (pass->device_block.memory)
        pass->ops->release(pass->model->device, pass->device_block.memory);
    free(pass->host_block.memory);
    pass->device_block = pass->host_block = (struct block){0};
}

void pass_close(struct pass *pass) {
    if (!pass)
        return;
    pass->ops->close_stream(pass->stream);
    release(pass);
    free(pass);
}

// Past the end of the block it only counts.
static void *take(struct block *block, size_t count, size_t size) {
    size_t offset = block->used;
    block->used += roundup(count * size, ALIGNMENT);
    return block->used <= block->size ? block->memory + offset : NULL;
}

static struct matrix take_matrix(struct block *block, size_t rows, int columns) {
    return (struct matrix){take(block, rows * columns, sizeof(float)), columns, columns};
}

static struct partial_tours take_tours(struct block *block, const struct pack *totals) {
    struct partial_tours tours;
    tours.order = take(block, totals->cells, sizeof *tours.order);
    tours.length = take(block, totals->tours, sizeof *tours.length);
    tours.visited = take(block, totals->cells, sizeof *tours.visited);
    tours.likelihood = take(block, totals->tours, sizeof *tours.likelihood);
    return tours;
}

static int widest_output(const struct model *model) {
    return MAX(MAX(model->layers[0].project.out, model->architecture.hidden), model->decoder.out);
}

static void plan_shared_layers(struct pass *pass, size_t rows, size_t tours) {
    const struct model *model = pass->model;
    const struct architecture a = model->architecture;
    struct block *block = &pass->device_block;
    float *wide = take(block, rows * widest_output(model), sizeof(float));
    const int projected = model->layers[0].project.out;
    struct activations shared = {.projected = {wide, projected, projected},
                                 .hidden = {wide, a.hidden, a.hidden}};
    shared.input = shared.merged = shared.output = take_matrix(block, rows, a.dim);
    shared.heads = take_matrix(block, MAX(rows, tours), a.dim + a.local_dim);
    shared.combined = shared.contracted = take_matrix(block, MAX(rows, tours), a.dim);
    for (int i = 0; i < a.layers; i++)
        pass->layers[i] = shared;
    pass->decoded = (struct matrix){wide, model->decoder.out, model->decoder.out};

    // The encoder is done with these by then.
    pass->queries = shared.combined;
    pass->glimpses = (struct matrix){shared.heads.data, a.dim, a.dim};
}

static void plan_training(struct pass *pass, size_t rows, size_t tours) {
    const struct model *model = pass->model;
    const struct architecture a = model->architecture;
    struct block *block = &pass->device_block;
    for (int i = 0; i < a.layers; i++) {
        struct activations *layer = &pass->layers[i];
        layer->input = i ? layer[-1].output : take_matrix(block, rows, a.dim);
        layer->projected = take_matrix(block, rows, model->layers[i].project.out);
        layer->heads = take_matrix(block, rows, a.dim + a.local_dim);
        layer->combined = take_matrix(block, rows, a.dim);
        layer->merged = take_matrix(block, rows, a.dim);
        layer->hidden = take_matrix(block, rows, a.hidden);
        layer->contracted = take_matrix(block, rows, a.dim);
        layer->output = take_matrix(block, rows, a.dim);
    }
    pass->decoded = take_matrix(block, rows, model->decoder.out);
    pass->queries = take_matrix(block, tours, a.dim);
    pass->glimpses = take_matrix(block, tours, a.dim);
    pass->labels = take(block, rows, sizeof(int32_t));
    pass->stretches = take(block, tours, sizeof(struct stretch));
    pass->next = take(block, 2 * tours, sizeof(int32_t));
    pass->losses = take(block, tours, sizeof(float));
    pass->contrast_hidden = take_matrix(block, rows, a.dim);

    pass->d_embeddings = take_matrix(block, rows, a.dim);
    pass->d_heads = take_matrix(block, rows, a.dim + a.local_dim);
    pass->d_queries = take_matrix(block, tours, a.dim);
    pass->d_glimpses = take_matrix(block, tours, a.dim);
    pass->d_wide = take(block, rows * widest_output(model), sizeof(float));
}

static void plan_shortest(struct pass *pass, size_t views, size_t rows) {
    struct block *device = &pass->device_block, *host = &pass->host_block;
    pass->rulers = take(device, views, sizeof(struct ruler));
    pass->places = take(device, rows, sizeof(struct point));
    pass->shortest = take(device, rows, sizeof(int32_t));
    pass->staged_rulers = take(host, views, sizeof(struct ruler));
    pass->staged_places = take(host, rows, sizeof(struct point));
}

// Lays out the arrays, and returns whether they fit.
static bool plan(struct pass *pass, const struct pack *totals) {
    const size_t rows = totals->rows, cells = totals->cells;
    struct block *device = &pass->device_block, *host = &pass->host_block;
    device->used = host->used = 0;

    pass->device_views = take(device, totals->count, sizeof(struct view));
    pass->upright = take(device, 2 * rows, sizeof(float));
    pass->points = take(device, 2 * rows, sizeof(float));
    pass->neighbourhood.index = take(device, rows * NEIGHBOURS, sizeof(int32_t));
    pass->neighbourhood.features =
        take(device, rows * NEIGHBOURS * NEIGHBOUR_FEATURES, sizeof(float));
    pass->neighbourhood.radius = take(device, rows, sizeof(float));
    pass->tours = take_tours(device, totals);
    if (pass->training) {
        plan_training(pass, rows, totals->tours);
    } else {
        plan_shared_layers(pass, rows, totals->tours);
        pass->scores = take(device, cells, sizeof(float));
        pass->draws = take(device, totals->tours, sizeof(float));
        if (pass->decode == DECODE_BEAM)
            pass->spare_tours = take_tours(device, totals);
        if (pass->ops->shortest)
            plan_shortest(pass, totals->count, rows);
    }

    pass->views = take(host, totals->count, sizeof(struct view));
    pass->staged_points = take(host, 2 * rows, sizeof(float));
    pass->order = take(host, cells, sizeof(int32_t));
    pass->staged_numbers = take(host, totals->tours, sizeof(float));
    return device->used <= device->size && host->used <= host->size;
}

// With room to spare, since allocating stalls a GPU.
static size_t next_size(struct block block) {
    return block.used <= block.size ? block.size : block.used + block.used / 2;
}

static bool grow(struct pass *pass, struct error *error) {
    size_t device_size = next_size(pass->device_block), host_size = next_size(pass->host_block);
    release(pass);
    pass->device_block.memory = pass->ops->allocate(pass->model->device, device_size, error);
    if (!pass->device_block.memory)
        return false;
    pass->host_block.memory = malloc(host_size);
    if (!pass->host_block.memory)
        return error_no_memory(error);
    pass->device_block.size = device_size;
    pass->host_block.size = host_size;
    return true;
}

static void upload_points(struct pass *pass, const struct view_task *tasks, bool upright,
                          float *to) {
    for (int i = 0; i < pass->pack.count; i++)
        rollouts_view_points(tasks[i].rollouts, upright ? 0 : tasks[i].view,
                             pass->staged_points + 2 * pass->views[i].first_row);
    pass->ops->upload(pass->stream, to, pass->staged_points, 2 * sizeof(float) * pass->pack.rows);
}

bool pass_reserve(struct pass *pass, const struct pack *totals, struct error *error) {
    while (!plan(pass, totals))
        if (!grow(pass, error))
            return false;
    pass->pack.count = totals->count;
    return true;
}

int pass_wave(const struct pass *pass, const struct rollouts *rollouts, int wanted) {
    const struct decoding *decoding = &rollouts->decoding;
    if (decoding->decode != DECODE_GREEDY)
        wanted = MIN(wanted, pass->model->device->streams ? DEVICE_WAVE : CORE_WAVE);
    if (decoding->decode == DECODE_BEAM)
        wanted = MAX(wanted / decoding->width, 1) * decoding->width;
    return MIN(wanted, rollouts_view_tours(rollouts));
}

bool pass_load(struct pass *pass, const struct view_task *tasks, int count, struct error *error) {
    pass->decode = tasks->rollouts->decoding.decode;
    struct pack totals = {.count = count};
    for (int i = 0; i < count; i++)
        pack_add(&totals, tasks[i].rollouts->instance->n,
                 pass_wave(pass, tasks[i].rollouts, INT_MAX));
    if (!pass_reserve(pass, &totals, error))
        return false;
    for (int i = 0; i < count; i++)
        pass->views[i] = (struct view){.cities = tasks[i].rollouts->instance->n,
                                       .tours = pass_wave(pass, tasks[i].rollouts, INT_MAX)};
    pass_arrange(pass);
    upload_points(pass, tasks, true, pass->upright);
    upload_points(pass, tasks, false, pass->points);
    return true;
}

void pass_fetch_shortest(struct pass *pass, const struct view_task *tasks) {
    const struct ops *ops = pass->ops;
    const size_t count = pass->pack.count, rows = pass->pack.rows;
    for (size_t i = 0; i < count; i++) {
        const struct instance *instance = tasks[i].rollouts->instance;
        pass->staged_rulers[i] = (struct ruler){instance->metric, instance->start, instance->end};
        memcpy(pass->staged_places + pass->views[i].first_row, instance->points,
               instance->n * sizeof(struct point));
    }
    ops->upload(pass->stream, pass->rulers, pass->staged_rulers, count * sizeof(struct ruler));
    ops->upload(pass->stream, pass->places, pass->staged_places, rows * sizeof(struct point));
    ops->shortest(pass->stream, &pass->pack, (struct rulers){pass->rulers, pass->places},
                  pass->tours.order, pass->shortest);
    ops->download(pass->stream, pass->order, pass->shortest, rows * sizeof *pass->order);
}

void pass_arrange(struct pass *pass) {
    pass->pack = pack_arrange(pass->views, pass->pack.count);
    pass->pack.device_views = pass->device_views;
    pass->ops->upload(pass->stream, pass->device_views, pass->views,
                      pass->pack.count * sizeof *pass->views);
}

bool pass_finish(struct pass *pass, struct error *error) {
    bool elsewhere = pass->model->device->streams > 0;
    if (elsewhere)
        pool_release_core();
    bool ok = pass->ops->finish(pass->stream, error);
    if (elsewhere)
        pool_reclaim_core();
    return ok;
}
