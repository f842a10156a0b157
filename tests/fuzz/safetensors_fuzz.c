// The input is a safetensors file. If it begins with its header, the length of that line is put
// before it.
#include "core/formats/safetensors.h"
#include "tests/fuzz/check.h"

#include <endian.h>
#include <string.h>

static const char *file_of(const uint8_t *data, size_t *size, struct arena *arena) {
    const uint8_t *line_end = memchr(data, '\n', *size);
    if (!line_end || data[0] != '{')
        return (const char *)data;
    const uint64_t header_size = htole64(line_end + 1 - data);
    char *bytes = ARENA_NEW(arena, char, sizeof header_size + *size);
    memcpy(mempcpy(bytes, &header_size, sizeof header_size), data, *size);
    *size += sizeof header_size;
    return bytes;
}

static void check_tensors(const struct safetensors *file, const char *bytes, size_t size) {
    for (const struct tensor *t = file->tensors; t < file->tensors + file->count; t++) {
        size_t count = 1;
        for (int axis = 0; axis < t->rank; axis++)
            count *= t->shape[axis];
        const size_t offset = (const char *)t->data - bytes;
        REQUIRE(count == t->count && offset <= size && count <= (size - offset) / sizeof(float));
        REQUIRE(safetensors_find(file, t->name) == t);
    }
}

static void check_reads_back(const struct safetensors *file, struct arena *arena) {
    struct error error;
    struct safetensors again;
    size_t size = 0;
    const char *bytes = safetensors_bytes(file, arena, &size, &error);
    REQUIRE_OK(bytes && safetensors_parse(bytes, size, arena, &again, &error), &error);
    REQUIRE(again.count == file->count && again.metadata_count == file->metadata_count);
    for (const struct tensor *t = file->tensors; t < file->tensors + file->count; t++) {
        const struct tensor *same = safetensors_find(&again, t->name);
        REQUIRE(same && same->rank == t->rank && same->count == t->count);
        REQUIRE(memcmp(same->data, t->data, t->count * sizeof(float)) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error = {0};
    struct safetensors file;
    const char *bytes = file_of(data, &size, &arena);
    if (safetensors_parse(bytes, size, &arena, &file, &error)) {
        check_tensors(&file, bytes, size);
        check_reads_back(&file, &arena);
    } else {
        check_refusal(&error);
    }
    arena_free(&arena);
    return 0;
}
