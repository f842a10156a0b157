#include "server/options.h"

#include "core/base/cores.h"
#include "core/base/flags.h"
#include "core/base/macros.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum { MIB = 1 << 20, GIB = 1 << 30 };

// In a container of 512 MiB, the most stops fit in this share, and the most connections beside it.
static const double MEMORY_SHARE = 0.6;

#define AT(field) offsetof(struct options, field)

static const struct flag FLAGS[] = {
    {"host", "ADDRESS", "127.0.0.1", FLAG_TEXT, AT(host), 0, 0, "Where to listen"},
    {"port", "N", "8080", FLAG_INTEGER, AT(port), 0, 65535, "The port; 0 takes a free one"},
    {"weights", "FILE", NULL, FLAG_TEXT, AT(weights), 0, 0,
     "A safetensors file to use in place of the embedded model"},
    {"backend", "auto|cpu|cuda", "auto", FLAG_CHOICE, AT(backend), 0, 0, "Where the network runs"},
    {"precision", "auto|f32", "auto", FLAG_CHOICE, AT(precision), 0, 0,
     "auto may use 16-bit products"},
    {"threads", "N", NULL, FLAG_INTEGER, AT(threads), 1, MAX_CORES,
     "Cores to solve on (default: all that it may use)"},
    {"batch-wait-us", "N", "0", FLAG_INTEGER, AT(batch_wait_us), 0, INT_MAX,
     "How long a batch that is not full waits for more"},
    {"max-queue", "N", "1024", FLAG_INTEGER, AT(max_queue), 1, 1 << 20,
     "Requests accepted and not yet answered"},
    {"max-connections", "N", "4096", FLAG_INTEGER, AT(max_connections), 1, 1 << 20,
     "Open connections"},
    {"max-memory-mib", "N", NULL, FLAG_INTEGER, AT(max_memory_mib), 16, INT_MAX,
     "For all requests together (default: 60% of what it may use)"},
    {"max-body", "SIZE", "64MiB", FLAG_SIZE, AT(max_body), 1, GIB,
     "Bytes, KiB, MiB or GiB in a body"},
    {"max-stops", "N", "200000", FLAG_INTEGER, AT(limits.stops), 1, INT_MAX, "Stops in a problem"},
    {"max-problems", "N", "10000", FLAG_INTEGER, AT(limits.problems), 1, INT_MAX,
     "Problems in a batch"},
    {"max-time-limit-ms", "N", "600000", FLAG_INTEGER, AT(limits.time_limit_ms), 1, INT_MAX,
     "The largest time_limit_ms"},
    {"api-key-file", "FILE", NULL, FLAG_TEXT, AT(api_key_file), 0, 0,
     "Require the key in this file, as Authorization: Bearer"},
    {"allow-hosts", "NAME,...", NULL, FLAG_TEXT, AT(allow_hosts), 0, 0,
     "Host names under which a browser may use it without HTTPS"},
    {"client-timeout-ms", "N", "60000", FLAG_INTEGER, AT(client_timeout_ms), 1, INT_MAX,
     "For a client to send a request or take a reply"},
    {"device-timeout-ms", "N", "10000", FLAG_INTEGER, AT(device_timeout_ms), 1, INT_MAX,
     "A GPU that does not respond for this long has failed"},
    {"drain-delay-ms", "N", "0", FLAG_INTEGER, AT(drain_delay_ms), 0, INT_MAX,
     "After SIGTERM turns readiness off, until the listener closes"},
    {"grace-ms", "N", "20000", FLAG_INTEGER, AT(grace_ms), 0, INT_MAX,
     "After the listener closes, until searches are cut short"},
    {"log-requests", "all|failed|none", "all", FLAG_CHOICE, AT(log_requests), 0, 0,
     "Which requests get a line in the log"},
    {"check-health", "", NULL, FLAG_SWITCH, AT(check_health), 0, 0,
     "Ask the daemon at --host and --port, and exit with 0 if it is ready"},
    {"help", "", NULL, FLAG_SWITCH, AT(help), 0, 0, "Print this"},
    {"version", "", NULL, FLAG_SWITCH, AT(version), 0, 0, "Print the version"},
};

static bool read_variable(struct options *options, const struct flag *flag, struct error *error) {
    char variable[64];
    snprintf(variable, sizeof variable, "TOURD_%s", flag->name);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    const char *text = getenv(variable);
    return flag_read(flag, text && *text ? text : NULL, variable, options, error);
}

bool options_read(struct options *options, int argc, char **argv, struct error *error) {
    *options = (struct options){.threads = cores_usable(),
                                .max_memory_mib = (int)(MEMORY_SHARE * memory_usable() / MIB)};
    const char *texts[COUNT(FLAGS)] = {0};
    bool ok =
        flags_find(argv + (argc > 0), &(struct flag_table){FLAGS, COUNT(FLAGS), texts}, 1, error);
    for (int i = COUNT(FLAGS) - 1; ok && i >= 0; i--) // switches first: they decide how it fails
        ok = !texts[i] || flag_read(&FLAGS[i], texts[i], NULL, options, error);
    for (int i = 0; ok && !options->help && !options->version && i < COUNT(FLAGS); i++)
        ok = texts[i] || FLAGS[i].type == FLAG_SWITCH || read_variable(options, &FLAGS[i], error);
    return ok;
}

void options_print_help(FILE *out) {
    fputs("Usage: tourd [OPTION]...\n"
          "Serves shortest tours over HTTP. Try:\n"
          "  curl localhost:8080/solve -d '{\"coordinates\": [[0,0],[3,4],[3,0],[0,4]]}'\n\n",
          out);
    flags_print(FLAGS, COUNT(FLAGS), out);
    fputs("\nEach option has a variable, such as TOURD_MAX_BODY for --max-body. The flag wins.\n",
          out);
}
