#include "core/ops/host_product.h"

#include <dnnl.h>

// From libgomp, on which oneDNN would start threads of its own.
void omp_set_num_threads(int threads);

void host_product(int rows, int depth, float scale, struct factor a, struct factor b, float keep,
                  struct matrix out, struct error *error) {
    omp_set_num_threads(1);
    dnnl_status_t status =
        dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', rows, out.columns, depth,
                   scale, a.data, a.stride, b.data, b.stride, keep, out.data, out.stride);
    if (status == dnnl_out_of_memory)
        error_no_memory(error);
    else if (status != dnnl_success)
        error_set(error, ERROR_DEVICE, "oneDNN failed with status %d", status);
}
