#include "tests/fuzz/draft.h"

#include "core/base/macros.h"
#include "tests/fuzz/check.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALUES = 1 << 14 };

static void *copy(const void *bytes, size_t size, size_t room, struct arena *arena) {
    return memcpy(arena_alloc(arena, size + room, 1), bytes, size);
}

char **draft_lines(const void *input, size_t size, struct arena *arena) {
    char **lines = ARENA_NEW(arena, char *, MAX_EDITS + 1), *rest = copy(input, size, 1, arena);
    for (int i = 0; i < MAX_EDITS && rest; i++)
        lines[i] = strsep(&rest, "\n");
    return lines;
}

struct draft draft_of(const char *bytes, size_t size, struct arena *arena) {
    struct safetensors file;
    struct error error;
    REQUIRE_OK(safetensors_parse(bytes, size, arena, &file, &error), &error);
    file.tensors = copy(file.tensors, file.count * sizeof *file.tensors,
                        (MAX_EDITS + 1) * sizeof *file.tensors, arena);
    file.metadata = copy(file.metadata, file.metadata_count * sizeof *file.metadata,
                         (MAX_EDITS + 1) * sizeof *file.metadata, arena);
    return (struct draft){arena, file, .poke_offset = SIZE_MAX, .cut_size = SIZE_MAX};
}

static struct tensor *find(struct safetensors *file, const char *name) {
    if (isdigit((unsigned char)*name) && file->count > 0)
        return &file->tensors[strtoul(name, NULL, 10) % file->count];
    return (struct tensor *)safetensors_find(file, name);
}

static void drop_note(struct safetensors *file, const char *key) {
    for (int i = 0; i < file->metadata_count; i++)
        if (strcmp(file->metadata[i].key, key) == 0)
            file->metadata[i] = file->metadata[--file->metadata_count];
}

static void set_tensor(struct draft *draft, const char *name, char *rest) {
    struct tensor *old = find(&draft->file, name);
    struct tensor tensor = {old ? old->name : name, strsep(&rest, " "), .count = 1};
    for (; rest && tensor.rank < TENSOR_MAX_RANK; tensor.rank++) {
        tensor.shape[tensor.rank] = strtoul(strsep(&rest, " "), NULL, 10) % MAX_VALUES;
        tensor.count *= tensor.shape[tensor.rank];
    }
    if (tensor.count > MAX_VALUES)
        return;
    tensor.data = ARENA_NEW(draft->arena, float, tensor.count);
    REQUIRE(draft->file.tensors); // which clang's analyser doubts
    *(old ? old : &draft->file.tensors[draft->file.count++]) = tensor;
}

static void fill(struct tensor *tensor, char *rest, struct arena *arena) {
    float *values = copy(tensor->data, tensor->count * sizeof(float), 0, arena);
    const float value = strtof(rest, &rest);
    const size_t index = strtoul(rest, NULL, 10);
    for (size_t i = 0; i < tensor->count; i++)
        if (!*rest || i == index)
            values[i] = value;
    tensor->data = values;
}

void draft_edit(struct draft *draft, const char *line) {
    struct safetensors *file = &draft->file;
    char *rest = arena_print(draft->arena, "%s", line);
    const char *verb = strsep(&rest, " "), *name = strsep(&rest, " ");
    if (!name)
        return;
    struct tensor *tensor = find(file, name);
    if (strcmp(verb, "drop") == 0) {
        drop_note(file, name);
        if (tensor)
            *tensor = file->tensors[--file->count];
    } else if (strcmp(verb, "note") == 0 && rest) {
        drop_note(file, name);
        file->metadata[file->metadata_count++] = (struct metadata_entry){name, rest};
    } else if (strcmp(verb, "tensor") == 0 && rest) {
        set_tensor(draft, name, rest);
    } else if (strcmp(verb, "fill") == 0 && tensor && rest) {
        fill(tensor, rest, draft->arena);
    } else if (strcmp(verb, "poke") == 0 && rest) {
        draft->poke_offset = strtoul(name, NULL, 10);
        draft->poke_byte = *rest;
    } else if (strcmp(verb, "cut") == 0) {
        draft->cut_size = strtoul(name, NULL, 10);
    }
}

char *draft_bytes(const struct draft *draft, size_t *size) {
    char *bytes = safetensors_bytes(&draft->file, draft->arena, size, &(struct error){0});
    if (!bytes)
        return NULL;
    *size = MIN(*size, draft->cut_size);
    if (draft->poke_offset < *size)
        bytes[draft->poke_offset] = draft->poke_byte;
    return copy(bytes, *size, 0, draft->arena); // so that AddressSanitizer sees where it ends
}
