#include "core/net/network.h"
#include "core/net/steps.h"

static struct matrix embeddings(const struct pass *pass) {
    return pass->layers[pass->model->architecture.layers - 1].output;
}

// The columns of pass->decoded, or of its gradient.
static struct decoder split_columns(const struct pass *pass, struct matrix decoded) {
    const struct model *model = pass->model;
    const int dim = model->architecture.dim;
    struct decoder decoder = {.attention.bias = bias(pass, model->decoder_slopes),
                              .pointer.bias = bias(pass, model->pointer_slope)};
    decoder.first = split(&decoded, dim);
    decoder.last = split(&decoded, dim);
    decoder.mean = split(&decoded, dim);
    decoder.attention.keys = split(&decoded, dim);
    decoder.attention.values = split(&decoded, dim);
    decoder.pointer.keys = split(&decoded, dim);
    decoder.pointer.offsets = split(&decoded, 1);
    return decoder;
}

struct decoder decoder_begin(struct pass *pass) {
    linear(pass, embeddings(pass), &pass->model->decoder, false, pass->decoded);
    return split_columns(pass, pass->decoded);
}

static void glimpse(struct pass *pass, const struct decoder *decoder) {
    pass->ops->query(pass->stream, &pass->pack, decoder, &pass->tours, pass->queries);
    pass->ops->attention(pass->stream, &pass->pack, pass->queries, &decoder->attention,
                         &pass->tours, pass->glimpses);
}

void decoder_score(struct pass *pass, const struct decoder *decoder) {
    glimpse(pass, decoder);
    pass->ops->pointer(pass->stream, &pass->pack, pass->glimpses, &decoder->pointer, &pass->tours,
                       pass->scores);
}

void decoder_step(struct pass *pass, const struct decoder *decoder) {
    decoder_score(pass, decoder);
    pass->ops->select(pass->stream, &pass->pack, pass->scores, NULL, &pass->tours);
}

bool decoder_roll_out(struct pass *pass, const struct decoder *decoder,
                      const struct budget *budget) {
    if (pass->ops->rollout)
        return pass->ops->rollout(pass->stream, &pass->pack, decoder, pass->tours.order, budget);
    pass->ops->begin_tours(pass->stream, &pass->pack, 1, &pass->tours);
    for (int length = 1; length < pass->pack.max_cities; length++) {
        if (budget_spent(budget))
            return false;
        decoder_step(pass, decoder);
    }
    return true;
}

void decoder_learn(struct pass *pass, float weight) {
    const struct ops *ops = pass->ops;
    const struct pack *pack = &pass->pack;
    const struct decoder decoder = decoder_begin(pass);
    glimpse(pass, &decoder);

    const struct matrix d_decoded = d_wide(pass, pass->decoded);
    const struct decoder d = split_columns(pass, d_decoded);
    const struct pointer_gradient d_pointer = {cleared(pass, pass->d_glimpses, pack->tours),
                                               d.pointer.keys, d.pointer.offsets,
                                               gradient_of(pass, pass->model->pointer_slope)};
    const struct attention_gradient d_attention = {cleared(pass, pass->d_queries, pack->tours),
                                                   d.attention.keys, d.attention.values,
                                                   gradient_of(pass, pass->model->decoder_slopes)};
    ops->pointer_loss(pass->stream, pack, pass->glimpses, &decoder.pointer, &pass->tours,
                      &(struct labels){pass->next, pass->losses, weight}, &d_pointer);
    ops->attention_back(pass->stream, pack, pass->queries, &decoder.attention, &pass->tours,
                        pass->d_glimpses, &d_attention);
    ops->query_back(pass->stream, pack, &pass->tours, pass->d_queries, d.first, d.last, d.mean);
    linear_back(pass, embeddings(pass), &pass->model->decoder, NONE, d_decoded,
                cleared(pass, pass->d_embeddings, pack->rows));
}

static struct matrix contrast_rows(const struct pass *pass, float *data) {
    return (struct matrix){data, pass->contrast_hidden.columns, pass->contrast_hidden.stride};
}

void contrast_head(struct pass *pass, float *out) {
    const struct linear *layers = pass->model->contrast;
    linear(pass, embeddings(pass), &layers[0], true, pass->contrast_hidden);
    linear(pass, pass->contrast_hidden, &layers[1], false, contrast_rows(pass, out));
}

void contrast_head_back(struct pass *pass, float *d_out) {
    const struct linear *layers = pass->model->contrast;
    const struct matrix d_hidden = d_wide(pass, pass->contrast_hidden);
    linear_back(pass, pass->contrast_hidden, &layers[1], NONE, contrast_rows(pass, d_out),
                d_hidden);
    linear_back(pass, embeddings(pass), &layers[0], pass->contrast_hidden, d_hidden,
                pass->d_embeddings);
}
