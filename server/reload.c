#include "server/reload.h"

#include <string.h>

// On a worker.
static void load(void *context) {
    struct reload *reload = context;
    const struct options *options = reload->options;
    struct service *service = reload->service;
    struct error error;
    struct net *net = NULL;
    if (api_key_read(&reload->new_key, options->api_key_file, &error))
        net = solver_load_net(&service->solver, options->weights, reload->new_model, &error);
    if (net)
        batcher_replace_net(service->batcher, net);
    reload->error = net ? (struct error){0} : error;
    reload->finished = true;
    uv_async_send(&reload->wake);
}

static void on_loaded(uv_async_t *wake) {
    struct reload *reload = wake->data;
    struct service *service = reload->service;
    if (!atomic_exchange(&reload->finished, false))
        return;
    const bool ok = reload->error.kind == ERROR_NONE;
    metrics_count_reload(&service->metrics, ok);
    if (ok) {
        *reload->api_key = reload->new_key;
        memcpy(service->solver.model, reload->new_model, sizeof reload->new_model);
        log_event(service->log, LEVEL_INFO, "reloaded", "reloaded (model %s)",
                  service->solver.model);
    } else {
        log_event(service->log, LEVEL_ERROR, "reload_failed", "keeping model %s: %s",
                  service->solver.model, reload->error.message);
    }
    reload->under_way = false;
    if (reload->asked_again)
        reload_begin(reload);
    else
        reload->done(reload->context);
}

bool reload_open(struct reload *reload, uv_loop_t *loop, struct error *error) {
    int failure = uv_async_init(loop, &reload->wake, on_loaded);
    reload->wake.data = reload;
    return !failure ||
           error_set(error, ERROR_SYSTEM, "cannot set up the loop: %s", uv_strerror(failure));
}

// The files may have changed since a reload that is under way read them, so another follows it.
void reload_begin(struct reload *reload) {
    reload->asked_again = reload->under_way;
    if (reload->under_way)
        return;
    reload->under_way = true;
    reload->task = (struct task){.run = load, .context = reload};
    pool_submit(reload->service->solver.pool, &reload->task);
}
