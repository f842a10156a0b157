#include "core/ops/ref/ref.h"

#include "core/ops/host.h"

static struct stream *open_stream(struct device *device, struct error *error) {
    (void)device;
    return host_stream(sizeof(struct stream), error);
}

struct device *ref_open(struct error *error) {
    static const struct ops ops = {
        HOST_OPS,
        .open_stream = open_stream,
        .neighbours = ref_neighbours,
        .linear = ref_linear,
        .add_norm = ref_add_norm,
        .attention = ref_attention,
        .neighbour_attention = ref_neighbour_attention,
        .begin_tours = ref_begin_tours,
        .query = ref_query,
        .pointer = ref_pointer,
        .select = ref_select,
        .branch = ref_branch,
        .trace = ref_trace,
        .linear_back = ref_linear_back,
        .add_norm_back = ref_add_norm_back,
        .attention_back = ref_attention_back,
        .neighbour_attention_back = ref_neighbour_attention_back,
        .query_back = ref_query_back,
        .pointer_loss = ref_pointer_loss,
    };
    return host_device(&ops, "reference", error);
}
