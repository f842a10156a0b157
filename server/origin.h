// Keeps the pages of other sites from putting the daemon to work through a visitor's browser.
#pragma once

#include "core/base/error.h"

// A POST's headers, each NULL if it is absent.
struct provenance {
    const char *origin, *host;
    const char *fetch_site;      // Sec-Fetch-Site
    const char *forwarded_proto; // X-Forwarded-Proto
};

// Passes what no browser sent, and what came from a page on the daemon's own origin.
// `allowed_hosts` is a list with commas, or NULL.
bool origin_check(const struct provenance *request, const char *allowed_hosts, struct error *error);
