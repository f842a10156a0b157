// The ops in plain C, with sums in double: the definition that other back ends are tested against.
#pragma once

#include "core/ops/host.h"

struct device *ref_open(struct error *error);

OP(neighbours) ref_neighbours;
OP(linear) ref_linear;
OP(add_norm) ref_add_norm;
OP(attention) ref_attention;
OP(neighbour_attention) ref_neighbour_attention;
OP(begin_tours) ref_begin_tours;
OP(query) ref_query;
OP(pointer) ref_pointer;
OP(select) ref_select;
OP(branch) ref_branch;
OP(trace) ref_trace;
OP(linear_back) ref_linear_back;
OP(add_norm_back) ref_add_norm_back;
OP(attention_back) ref_attention_back;
OP(neighbour_attention_back) ref_neighbour_attention_back;
OP(query_back) ref_query_back;
OP(pointer_loss) ref_pointer_loss;

// Parts of ref_select() and ref_branch(), for a back end that chooses in its own way.

// Extends the view's tour by `city`, or if that is −1 by its best.
void ref_extend(const struct partial_tours *tours, const struct view *view, int index,
                const float *scores, int city);

// Sets the view's tour `index` in `to` to the extension that a cell of `from` stands for.
void ref_graft(const struct view *view, int cell, const float *scores,
               const struct partial_tours *from, const struct partial_tours *to, int index);
