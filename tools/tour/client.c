#include "tools/tour/client.h"

#include "core/base/macros.h"

#define CURL_DISABLE_TYPECHECK // its macros would take the place of the pointers below
#include <curl/curl.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EACH_FUNCTION(DO)                                                                          \
    DO(global_init)                                                                                \
    DO(global_cleanup)                                                                             \
    DO(easy_init)                                                                                  \
    DO(easy_cleanup)                                                                               \
    DO(easy_setopt)                                                                                \
    DO(easy_perform)                                                                               \
    DO(easy_getinfo)                                                                               \
    DO(easy_strerror)                                                                              \
    DO(easy_escape)                                                                                \
    DO(slist_append)                                                                               \
    DO(slist_free_all)                                                                             \
    DO(free)
#define DECLARE(name) __typeof__(curl_##name) *(name);
#define LOAD(name) found = found && (client->name = dlsym(library, "curl_" #name));

struct client {
    EACH_FUNCTION(DECLARE)
    const char *url;
    struct curl_slist *headers[FORMATS];
};

struct connection {
    const struct client *client;
    CURL *handle;
    struct buffer reply;
};

// The library stays loaded: those under it leave handlers for the process's exit.
static bool load(struct client *client, struct error *error) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    bool found = library;
    EACH_FUNCTION(LOAD)
    if (!found) {
        error_set(error, ERROR_SYSTEM, "bench needs libcurl (Debian's libcurl4): %s", dlerror());
        return false;
    }
    return client->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
           error_set(error, ERROR_SYSTEM, "libcurl would not start");
}

static const char *url_of(const struct client *client, const struct target *target,
                          struct arena *arena) {
    const int length = (int)strlen(target->url);
    const char *url =
        arena_print(arena, "%.*s/solve", length - (target->url[length - 1] == '/'), target->url);
    for (int i = 0; url && i < target->setting_count; i++) {
        char *value = client->easy_escape(NULL, target->settings[i].value, 0);
        url = value ? arena_print(arena, "%s%c%s=%s", url, i ? '&' : '?', target->settings[i].name,
                                  value)
                    : NULL;
        client->free(value);
    }
    return url;
}

static bool add_header(struct client *client, enum format format, const char *line) {
    struct curl_slist *longer = line ? client->slist_append(client->headers[format], line) : NULL;
    client->headers[format] = longer ? longer : client->headers[format];
    return longer;
}

struct client *client_open(const struct target *target, struct arena *arena, struct error *error) {
    struct client *client = ARENA_NEW(arena, struct client, 1);
    if (!client)
        return error_no_memory(error), NULL;
    if (!load(client, error))
        return NULL;
    bool ok = (client->url = url_of(client, target, arena));
    // Without the empty Expect, a large body would wait a round trip for leave to go.
    for (enum format format = 0; ok && format < FORMATS; format++)
        ok = add_header(client, format, "Expect:") &&
             add_header(client, format,
                        arena_print(arena, "Content-Type: %s", format_media_type(format))) &&
             (!target->api_key ||
              add_header(client, format,
                         arena_print(arena, "Authorization: Bearer %s", target->api_key)));
    if (ok)
        return client;
    client_close(client);
    return error_no_memory(error), NULL;
}

void client_close(struct client *client) {
    for (enum format format = 0; format < FORMATS; format++)
        client->slist_free_all(client->headers[format]);
    client->global_cleanup();
}

static size_t keep(const char *data, size_t size, size_t count, void *context) {
    struct buffer *reply = context;
    buffer_add(reply, data, size * count);
    return reply->failed ? 0 : size * count;
}

struct connection *connection_open(const struct client *client, struct error *error) {
    struct connection *connection = calloc(1, sizeof *connection);
    CURL *handle = connection ? client->easy_init() : NULL;
    if (!handle) {
        free(connection);
        return error_no_memory(error), NULL;
    }
    *connection = (struct connection){.client = client, .handle = handle};
    client->easy_setopt(handle, CURLOPT_URL, client->url);
    client->easy_setopt(handle, CURLOPT_PROXY, ""); // the load is meant for the daemon alone
    client->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    client->easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep);
    client->easy_setopt(handle, CURLOPT_WRITEDATA, &connection->reply);
    return connection;
}

void connection_close(struct connection *connection) {
    if (!connection)
        return;
    connection->client->easy_cleanup(connection->handle);
    buffer_free(&connection->reply);
    free(connection);
}

int connection_post(struct connection *connection, const struct body *body, double timeout,
                    struct span *reply, struct error *error) {
    const struct client *client = connection->client;
    CURL *handle = connection->handle;
    connection->reply.size = 0;
    client->easy_setopt(handle, CURLOPT_HTTPHEADER, client->headers[body->format]);
    client->easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)span_size(body->text));
    client->easy_setopt(handle, CURLOPT_POSTFIELDS, body->text.begin);
    client->easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)ceil(1e3 * timeout));
    const CURLcode code = timeout > 0 ? client->easy_perform(handle) : CURLE_OPERATION_TIMEDOUT;
    if (code != CURLE_OK)
        return error_set(error, ERROR_SYSTEM, "%s", client->easy_strerror(code));
    long status = 0;
    client->easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    const char *data = connection->reply.size ? connection->reply.data : "";
    *reply = (struct span){data, data + connection->reply.size};
    return (int)status;
}
