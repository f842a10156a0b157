// How the network's probabilities become tours.
#pragma once

#include <stdint.h>

enum decode { DECODE_GREEDY, DECODE_SAMPLE, DECODE_BEAM };
enum polish { POLISH_NONE, POLISH_TWO_OPT };

enum { DEFAULT_WIDTH = 16, MAX_WIDTH = 1024 };

struct decoding {
    enum decode decode;
    int width; // the tours from each start: its samples or its beam, and 1 if greedy
    enum polish polish;
    uint64_t seed; // of the samples
};
