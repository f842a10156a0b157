// Errors are values. A function that can fail takes a `struct error *` last, and returns false or
// NULL after filling it with a message fit for the user.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum error_kind {
    ERROR_NONE,
    ERROR_INVALID,    // the input is malformed or contradicts itself
    ERROR_LIMIT,      // the input is past a stated limit
    ERROR_INFEASIBLE, // no tour avoids the forbidden legs
    ERROR_TIME,       // the budget was spent before there was any tour
    ERROR_MEMORY,
    ERROR_SYSTEM,   // the operating system refused something, such as opening a file
    ERROR_DEVICE,   // a back end is missing or has failed
    ERROR_INTERNAL, // a bug of ours
};

struct error {
    enum error_kind kind;
    int stop;          // the stop at fault, so that a caller can add its id; otherwise -1
    char pointer[64];  // a JSON pointer to the request field at fault; otherwise empty
    char message[320]; // one line of UTF-8, with no control characters
};

// These overwrite the whole error and return false, for `return error_set(...)`.
__attribute__((format(printf, 3, 4))) bool error_set(struct error *error, enum error_kind kind,
                                                     const char *format, ...);
bool error_no_memory(struct error *error);

// Passes on an error that was kept for later. Returns true if it is ERROR_NONE.
bool error_pass(struct error *error, const struct error *kept);

// These add to an error that is already set, and return false.
__attribute__((format(printf, 2, 3))) bool error_point(struct error *error, const char *format,
                                                       ...);
__attribute__((format(printf, 2, 3))) bool error_prefix(struct error *error, const char *format,
                                                        ...);

#ifdef __cplusplus
}
#endif
