// What must hold of any reader's result. A check that fails aborts, so libFuzzer keeps the input.
#pragma once

#include "core/base/error.h"
#include "core/problem/instance.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define REQUIRE_OK(ok, error) ((ok) ? (void)0 : check_failed(__FILE__, __LINE__, (error)->message))

_Noreturn void check_failed(const char *file, int line, const char *what);

// The error blames the input, and says why in one line of UTF-8.
void check_refusal(const struct error *error);

// All that core/problem/instance.h promises.
void check_instance(const struct instance *instance, int max_stops);

void check_permutation(const int *tour, int n);
