// For LD_PRELOAD: fails the allocations that a test chooses, through the file that FAILING_MALLOC
// names. The file holds three numbers: how many have been asked for, and the first and the one
// after the last that are to fail.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

static struct plan { _Atomic int64_t asked, first, end; } * plan;

__attribute__((constructor)) static void map_plan(void) {
    const char *path = getenv("FAILING_MALLOC");
    void *shared = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED,
                        open(path ? path : "", O_RDWR), 0);
    if (shared == MAP_FAILED)
        abort();
    plan = shared;
}

static bool fails(void) {
    const int64_t number = plan ? plan->asked++ : 0;
    if (!plan || number < plan->first || number >= plan->end)
        return false;
    errno = ENOMEM;
    return true;
}

#define REPLACE(type, name, parameters, arguments, failure)                                        \
    type name parameters {                                                                         \
        static __typeof__(name) *real;                                                             \
        if (!real)                                                                                 \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        return fails() ? (failure) : real arguments;                                               \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
REPLACE(void *, malloc, (size_t size), (size), NULL)
REPLACE(void *, calloc, (size_t count, size_t size), (count, size), NULL)
REPLACE(void *, realloc, (void *old, size_t size), (old, size), NULL)
REPLACE(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
REPLACE(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size),
        ENOMEM)
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
