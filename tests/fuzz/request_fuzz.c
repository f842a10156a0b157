// The input is a JSON request, an array of records or a batch, as exchange.h lays it out.
#include "tests/fuzz/check.h"
#include "tests/fuzz/exchange.h"

// Where jansson takes the whole batch, it must see the same problems.
static void check_split(struct span text, const struct span *problems, int count) {
    const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
    json_t *root = json_loadb(text.begin, span_size(text), flags, NULL);
    const json_t *list = json_object_get(root, "problems");
    REQUIRE(count <= FUZZ_LIMITS.problems && (!root || (int)json_array_size(list) == count));
    for (int i = 0; root && i < count; i++) {
        json_t *alone = json_loadb(problems[i].begin, span_size(problems[i]), flags, NULL);
        REQUIRE(json_equal(alone, json_array_get(list, i)));
        json_decref(alone);
    }
    json_decref(root);
}

static void check_batch(struct input input, struct arena *arena) {
    const struct span text = span_trim(input.text);
    struct error error = {0};
    int count = 0;
    const struct span *problems = problems_split(text, &FUZZ_LIMITS, NULL, &count, arena, &error);
    if (!problems) {
        exchange_check_failure(&error);
        return;
    }
    check_split(text, problems, count);
    for (int i = 0; i < count; i++) {
        input.text = problems[i];
        exchange_check(&input, arena);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    const struct input input = exchange_input(data, size, FORMAT_JSON, &arena);
    exchange_check(&input, &arena);
    check_batch(input, &arena);
    arena_free(&arena);
    return 0;
}
