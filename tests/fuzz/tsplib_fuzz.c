// The input is a TSPLIB problem with its settings and a tour, as exchange.h lays it out.
#include "tests/fuzz/check.h"
#include "tests/fuzz/exchange.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return exchange_run(data, size, FORMAT_TSPLIB);
}
