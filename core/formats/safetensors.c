#include "core/formats/safetensors.h"

#include "core/base/json_guard.h"
#include "core/base/macros.h"

#include <endian.h>
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 20, ELEMENT_BYTES = 4 };

static const char METADATA[] = "__metadata__";

static bool read_shape(const json_t *shape, struct tensor *tensor) {
    if (!json_is_array(shape) || json_array_size(shape) > TENSOR_MAX_RANK)
        return false;
    tensor->rank = (int)json_array_size(shape);
    tensor->count = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        const json_t *extent = json_array_get(shape, axis);
        if (!json_is_integer(extent) || json_integer_value(extent) < 0)
            return false;
        tensor->shape[axis] = json_integer_value(extent);
        if (__builtin_mul_overflow(tensor->count, tensor->shape[axis], &tensor->count))
            return false;
    }
    return true;
}

static bool read_tensor(json_t *entry, const char *data, size_t size, struct tensor *tensor,
                        struct error *error) {
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t begin = 0, end = 0;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &begin, &end) != 0 ||
        !read_shape(shape, tensor) || begin < 0 || end < begin)
        return error_set(error, ERROR_INVALID, "tensor %s has a damaged entry", tensor->name);
    tensor->type = strcmp(type, "F32") == 0 ? "F32" : strcmp(type, "I32") == 0 ? "I32" : NULL;
    if (!tensor->type)
        return error_set(error, ERROR_INVALID, "tensor %s has type %s; save it as F32",
                         tensor->name, type);
    if ((size_t)end > size)
        return error_set(error, ERROR_INVALID, "truncated: tensor %s ends past the end of the file",
                         tensor->name);
    if (tensor->count > size || tensor->count * ELEMENT_BYTES != (size_t)(end - begin))
        return error_set(error, ERROR_INVALID, "the bytes of tensor %s do not fit its shape",
                         tensor->name);
    tensor->data = data + begin;
    return true;
}

// The format has the tensors cover the data exactly. Checking it catches a damaged offset.
static bool check_coverage(const struct safetensors *file, size_t size, struct error *error) {
    size_t covered = 0;
    for (const struct tensor *a = file->tensors; a < file->tensors + file->count; a++) {
        covered += a->count * ELEMENT_BYTES;
        for (const struct tensor *b = file->tensors; b < a; b++) {
            const char *a_bytes = a->data, *b_bytes = b->data;
            if (a_bytes < b_bytes + b->count * ELEMENT_BYTES &&
                b_bytes < a_bytes + a->count * ELEMENT_BYTES)
                return error_set(error, ERROR_INVALID, "tensors %s and %s overlap", b->name,
                                 a->name);
        }
    }
    return covered == size ||
           error_set(error, ERROR_INVALID, "%zu bytes belong to no tensor", size - covered);
}

static bool read_metadata(json_t *metadata, struct arena *arena, struct safetensors *file,
                          struct error *error) {
    file->metadata = ARENA_NEW(arena, struct metadata_entry, json_object_size(metadata));
    if (!file->metadata)
        return error_no_memory(error);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(metadata, key, value) {
        if (!json_is_string(value))
            return error_set(error, ERROR_INVALID, "metadata %s is not a string", key);
        file->metadata[file->metadata_count++] = (struct metadata_entry){
            arena_print(arena, "%s", key), arena_print(arena, "%s", json_string_value(value))};
    }
    return !arena->failed || error_no_memory(error);
}

static bool read_header(json_t *header, const char *data, size_t size, struct arena *arena,
                        struct safetensors *file, struct error *error) {
    file->tensors = ARENA_NEW(arena, struct tensor, json_object_size(header));
    if (!file->tensors)
        return error_no_memory(error);
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(header, name, entry) {
        if (strcmp(name, METADATA) == 0)
            continue;
        struct tensor *tensor = &file->tensors[file->count++];
        tensor->name = arena_print(arena, "%s", name);
        if (!tensor->name)
            return error_no_memory(error);
        if (!read_tensor(entry, data, size, tensor, error))
            return false;
    }
    return check_coverage(file, size, error) &&
           read_metadata(json_object_get(header, METADATA), arena, file, error);
}

bool safetensors_parse(const void *bytes, size_t size, struct arena *arena,
                       struct safetensors *file, struct error *error) {
    *file = (struct safetensors){0};
    uint64_t header_size = 0;
    if (size <= sizeof header_size)
        return error_set(error, ERROR_INVALID, "truncated: it has only %zu bytes", size);
    memcpy(&header_size, bytes, sizeof header_size);
    header_size = le64toh(header_size);
    const char *text = (const char *)bytes + sizeof header_size;
    size -= sizeof header_size;
    if (header_size > MAX_HEADER_BYTES || text[0] != '{')
        return error_set(error, ERROR_INVALID, "not a safetensors file");
    if (header_size > size)
        return error_set(error, ERROR_INVALID, "truncated within its header");

    json_error_t cause;
    json_t *header = json_guard_load(text, header_size, JSON_REJECT_DUPLICATES, &cause);
    if (!header && json_error_code(&cause) == json_error_out_of_memory)
        return error_no_memory(error);
    bool ok = header
                  ? read_header(header, text + header_size, size - header_size, arena, file, error)
                  : error_set(error, ERROR_INVALID, "its header is damaged at byte %zu",
                              cause.position + sizeof header_size);
    json_decref(header);
    return ok;
}

const struct tensor *safetensors_find(const struct safetensors *file, const char *name) {
    for (int i = 0; i < file->count; i++)
        if (strcmp(file->tensors[i].name, name) == 0)
            return &file->tensors[i];
    return NULL;
}

const char *safetensors_metadata(const struct safetensors *file, const char *key) {
    for (int i = 0; i < file->metadata_count; i++)
        if (strcmp(file->metadata[i].key, key) == 0)
            return file->metadata[i].value;
    return NULL;
}

static json_t *describe_tensor(const struct tensor *tensor, size_t offset) {
    const size_t end = offset + tensor->count * ELEMENT_BYTES;
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)tensor->shape[axis]));
    return json_pack("{s:s, s:o, s:[II]}", "dtype", tensor->type, "shape", shape, "data_offsets",
                     (json_int_t)offset, (json_int_t)end);
}

static char *describe_file(const struct safetensors *file, size_t *data_size) {
    json_t *header = json_object(), *metadata = json_object();
    int failed = 0;
    for (int i = 0; i < file->metadata_count; i++)
        failed |= json_object_set_new(metadata, file->metadata[i].key,
                                      json_string(file->metadata[i].value));
    failed |= json_object_set_new(header, METADATA, metadata);
    for (const struct tensor *t = file->tensors; t < file->tensors + file->count; t++) {
        failed |= json_object_set_new(header, t->name, describe_tensor(t, *data_size));
        *data_size += t->count * ELEMENT_BYTES;
    }
    char *text = failed ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

static bool check_metadata(const struct safetensors *file, struct error *error) {
    for (int i = 0; i < file->metadata_count; i++) {
        json_error_t cause;
        json_t *value = json_pack_ex(&cause, 0, "s", file->metadata[i].value);
        if (!value && json_error_code(&cause) == json_error_invalid_utf8)
            return error_set(error, ERROR_INVALID, "cannot record %s \"%s\": it is not UTF-8",
                             file->metadata[i].key, file->metadata[i].value);
        json_decref(value);
    }
    return true;
}

char *safetensors_bytes(const struct safetensors *file, struct arena *arena, size_t *size,
                        struct error *error) {
    if (!check_metadata(file, error))
        return NULL;
    size_t data_size = 0;
    char *text = describe_file(file, &data_size);
    size_t header_size = text ? roundup(strlen(text), sizeof(uint64_t)) : 0;
    *size = sizeof(uint64_t) + header_size + data_size;
    char *bytes = text ? ARENA_NEW(arena, char, *size + 1) : NULL;
    if (bytes) {
        char *next = mempcpy(bytes, &(uint64_t){htole64(header_size)}, sizeof(uint64_t));
        next += snprintf(next, header_size + 1, "%-*s", (int)header_size, text);
        for (const struct tensor *t = file->tensors; t < file->tensors + file->count; t++)
            next = mempcpy(next, t->data, t->count * ELEMENT_BYTES);
    } else {
        error_no_memory(error);
    }
    free(text);
    return bytes;
}
