// The network, forward and back, as calls on the op table. Each function queues work on a loaded
// pass, and the way back needs one that was opened for training.
#pragma once

#include "core/net/pass.h"

// Finds the neighbours and embeds the points.
void encoder_begin(struct pass *pass);
void encoder_layer(struct pass *pass, int index);

// encoder_begin() and every layer.
void encoder_run(struct pass *pass);

// Back through all of the encoder, from pass->d_embeddings.
void encoder_back(struct pass *pass);

// Projects the final embeddings into all that a step reads.
struct decoder decoder_begin(struct pass *pass);

// Sets pass->scores to the log-probabilities of each of pass->tours' next city.
void decoder_score(struct pass *pass, const struct decoder *decoder);

// That, and then extends each tour by its most probable city.
void decoder_step(struct pass *pass, const struct decoder *decoder);

// Rolls out the pack's tours greedily into pass->tours.order, unless the budget is spent first.
bool decoder_roll_out(struct pass *pass, const struct decoder *decoder,
                      const struct budget *budget);

// Judges one step from pass->tours against pass->next, into pass->losses, and goes back through the
// decoder to set pass->d_embeddings. `weight` is that of each tour's loss.
void decoder_learn(struct pass *pass, float weight);

// Projects the final embeddings into `out` [rows, dim], and goes back from its gradient to add to
// pass->d_embeddings.
void contrast_head(struct pass *pass, float *out);
void contrast_head_back(struct pass *pass, float *d_out);
