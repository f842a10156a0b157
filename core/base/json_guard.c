#include "core/base/json_guard.h"

#include "core/base/macros.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FREED = 1 }; // the lowest bit of a block's address, which is otherwise 0

// The blocks that one parse has allocated and freed, in order.
struct journal {
    jmp_buf escape;
    uintptr_t *entries;
    size_t count, capacity;
    uintptr_t first_entries[256];
};

static _Thread_local struct journal *journal; // while this thread parses
static _Thread_local unsigned failures;

static void make_room(void) {
    if (journal->count < journal->capacity)
        return;
    const bool first = journal->entries == journal->first_entries;
    uintptr_t *entries =
        reallocarray(first ? NULL : journal->entries, 2 * journal->capacity, sizeof *entries);
    if (!entries)
        longjmp(journal->escape, 1);
    if (first)
        memcpy(entries, journal->first_entries, sizeof journal->first_entries);
    journal->entries = entries;
    journal->capacity *= 2;
}

static void *allocate(size_t size) {
    if (journal)
        make_room();
    void *block = malloc(size);
    if (block && journal)
        journal->entries[journal->count++] = (uintptr_t)block;
    else if (journal)
        longjmp(journal->escape, 1);
    failures += !block;
    return block;
}

static void release(void *block) {
    if (journal) {
        make_room();
        journal->entries[journal->count++] = (uintptr_t)block | FREED;
    }
    free(block);
}

void json_guard_install(void) {
    json_set_alloc_funcs(allocate, release);
}

unsigned json_guard_failures(void) {
    return failures;
}

static int by_address(const void *left, const void *right) {
    const uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

// An address may have been used many times. It is in use if it was allocated once more than freed.
static void free_what_is_left(void) {
    qsort(journal->entries, journal->count, sizeof *journal->entries, by_address);
    for (size_t i = 0; i < journal->count;) {
        const uintptr_t address = journal->entries[i];
        long in_use = 0;
        for (; i < journal->count && journal->entries[i] <= (address | FREED); i++)
            in_use += journal->entries[i] & FREED ? -1 : 1;
        if (in_use > 0)
            free((void *)address); // NOLINT(performance-no-int-to-ptr)
    }
}

static json_t *load_or_escape(json_load_callback_t read, void *source, size_t flags,
                              json_error_t *fault) {
    if (setjmp(journal->escape) == 0)
        return json_load_callback(read, source, flags, fault);
    free_what_is_left();
    failures++;
    if (fault) { // jansson keeps the code in the text's last byte
        *fault = (json_error_t){.text = "out of memory"};
        fault->text[JSON_ERROR_TEXT_LENGTH - 1] = json_error_out_of_memory;
    }
    return NULL;
}

json_t *json_guard_load_from(json_load_callback_t read, void *source, size_t flags,
                             json_error_t *fault) {
    struct journal own; // too large to zero for nothing
    own.entries = own.first_entries;
    own.count = 0;
    own.capacity = COUNT(own.first_entries);
    journal = &own;
    json_t *root = load_or_escape(read, source, flags, fault);
    journal = NULL;
    if (own.entries != own.first_entries)
        free(own.entries);
    return root;
}

struct rest {
    const char *text;
    size_t size;
};

static size_t read_rest(void *piece, size_t room, void *context) {
    struct rest *rest = context;
    const size_t size = MIN(room, rest->size);
    if (size > 0) {
        memcpy(piece, rest->text, size);
        *rest = (struct rest){rest->text + size, rest->size - size};
    }
    return size;
}

json_t *json_guard_load(const char *text, size_t size, size_t flags, json_error_t *fault) {
    return json_guard_load_from(read_rest, &(struct rest){text, size}, flags, fault);
}
