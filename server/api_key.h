#pragma once

#include "core/base/error.h"

struct api_key {
    char word[4096]; // empty if there is none
};

// Reads the one word in a file. With a NULL path there is no key.
bool api_key_read(struct api_key *key, const char *path, struct error *error);

// Whether an Authorization header, which may be NULL, has the key, which is not empty. The time
// that this takes does not tell how much of a guess is right.
bool api_key_accepts(const struct api_key *key, const char *authorization);
