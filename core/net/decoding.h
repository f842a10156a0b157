// How the network's probabilities become tours.
#pragma once

enum decode { DECODE_GREEDY, DECODE_SAMPLE, DECODE_BEAM };
enum polish { POLISH_NONE, POLISH_TWO_OPT };

enum { MAX_WIDTH = 1024 };
