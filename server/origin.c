#include "server/origin.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_listed(const char *name, const char *list) {
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(name) && strncasecmp(name, list, length) == 0)
            return true;
        list += length;
    }
    return false;
}

// Whether no stranger's DNS decides where the name leads.
static bool is_fixed(const char *name) {
    const char *dot = strrchr(name, '.');
    return *name == '[' || strcasecmp(dot ? dot + 1 : name, "localhost") == 0 ||
           inet_pton(AF_INET, name, &(struct in_addr){0}) == 1;
}

// A browser sends Origin with every POST, a form's too, and Sec-Fetch-Site where it trusts the
// connection. A page whose name was rebound to the daemon's address is on the daemon's origin, but
// it cannot have come over TLS, since only a proxy speaks that.
bool origin_check(const struct provenance *request, const char *allowed_hosts,
                  struct error *error) {
    const char *site = request->fetch_site;
    bool same_origin = !site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0;
    if (same_origin && !request->origin)
        return true;

    const char *origin = request->origin ? request->origin : "";
    const char *secure = after(origin, "https://");
    const char *authority = secure ? secure : after(origin, "http://");
    char name[256] = "";
    if (authority)
        snprintf(name, sizeof name, "%.*s", (int)strcspn(authority, ":"), authority);
    const bool listed = is_listed(name, allowed_hosts);
    if (!site && !listed)
        same_origin = authority && request->host && strcasecmp(authority, request->host) == 0;
    if (!same_origin || !authority)
        return error_set(error, ERROR_INVALID, "a page from another origin may not send problems");
    return listed || is_fixed(name) || (secure && (site || request->forwarded_proto)) ||
           error_set(error, ERROR_INVALID,
                     "a page may send problems only if it was opened by an IP address, as "
                     "localhost, or over HTTPS; --allow-hosts adds a host's name");
}
