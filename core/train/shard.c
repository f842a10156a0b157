#include "core/train/shard.h"

#include "core/net/network.h"
#include "core/ops/pack.h"

#include <string.h>

static bool upload_examples(struct pass *pass, const struct example *examples,
                            struct error *error) {
    const struct pack *pack = &pass->pack;
    struct arena arena = {0};
    int32_t *labels = ARENA_NEW(&arena, int32_t, pack->rows);
    struct stretch *stretches = ARENA_NEW(&arena, struct stretch, pack->tours);
    bool ok = !arena.failed || error_no_memory(error);
    if (ok) {
        FOR_EACH_VIEW (pack) {
            const struct example *example = &examples[view - pack->views];
            memcpy(pass->staged_points + 2 * view->first_row, example->points,
                   2 * sizeof(float) * example->n);
            memcpy(labels + view->first_row, example->label, sizeof *labels * example->n);
            memcpy(stretches + view->first_tour, example->stretches,
                   sizeof *stretches * view->tours);
        }
        const struct ops *ops = pass->ops;
        struct stream *stream = pass->stream;
        ops->upload(stream, pass->upright, pass->staged_points, 2 * sizeof(float) * pack->rows);
        ops->upload(stream, pass->points, pass->staged_points, 2 * sizeof(float) * pack->rows);
        ops->upload(stream, pass->labels, labels, sizeof *labels * pack->rows);
        ops->upload(stream, pass->stretches, stretches, sizeof *stretches * pack->tours);
        ops->trace(stream, pack, pass->labels, pass->stretches, &pass->tours, pass->next);
    }
    arena_free(&arena);
    return ok;
}

bool shard_encode(struct pass *pass, const struct example *examples, int count,
                  struct error *error) {
    struct pack totals = {.count = count};
    for (int i = 0; i < count; i++) {
        if ((int64_t)examples[i].n * examples[i].stretch_count > INT32_MAX - totals.cells)
            return error_set(error, ERROR_LIMIT,
                             "only %d views of these sizes fit in a step; lower --batch", i);
        pack_add(&totals, examples[i].n, examples[i].stretch_count);
    }
    if (!pass_reserve(pass, &totals, error))
        return false;
    for (int i = 0; i < count; i++)
        pass->views[i] = (struct view){.cities = examples[i].n, .tours = examples[i].stretch_count};
    pass_arrange(pass);
    if (!upload_examples(pass, examples, error))
        return false;

    encoder_run(pass);
    return true;
}

bool shard_learn(struct pass *pass, double stretch_weight, float *d_contrast, double *loss,
                 struct error *error) {
    const struct ops *ops = pass->ops;
    ops->clear(pass->stream, pass->d_model, sizeof(float) * pass->model->size);
    decoder_learn(pass, stretch_weight);
    if (d_contrast)
        contrast_head_back(pass, d_contrast);
    encoder_back(pass);

    ops->download(pass->stream, pass->staged_numbers, pass->losses,
                  sizeof(float) * pass->pack.tours);
    if (!pass_finish(pass, error))
        return false;
    *loss = 0;
    for (int i = 0; i < pass->pack.tours; i++)
        *loss += stretch_weight * pass->staged_numbers[i];
    return true;
}
