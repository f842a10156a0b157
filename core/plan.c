#include "core/plan.h"

#include "core/base/macros.h"

// Below this range the search is exact, and above it the network's tours no longer help.
enum { HYBRID_MIN_STOPS = 13, HYBRID_MAX_STOPS = 300 };

// On the CPU one view costs about as much as a fast search, and more of them gain little. One group
// of SIMD lanes costs the same with one start as with this many.
enum { CPU_HYBRID_STARTS = 16 };

static bool network_applies(const struct instance *instance, struct error *error) {
    if (instance->metric == METRIC_MATRIX)
        return error_set(error, ERROR_INVALID,
                         "method neural needs points, and cannot use a matrix");
    if (!instance->closed)
        return error_set(error, ERROR_INVALID,
                         "method neural makes round trips, and this is a path");
    if (instance->fixed_count > 0)
        return error_set(error, ERROR_INVALID, "method neural cannot keep fixed legs");
    if (instance->n > MAX_CITIES)
        return error_set(error, ERROR_INVALID,
                         "method neural takes up to %d stops, and there are %d; use hybrid",
                         MAX_CITIES, instance->n);
    return true;
}

static bool refuse(const char *field, const char *reason, struct error *error) {
    error_set(error, ERROR_INVALID, "%s %s", field, reason);
    return error_point(error, "/neural/%s", field);
}

static bool plan_decoding(const struct request *request, struct decoding *decoding,
                          struct error *error) {
    const bool greedy = request->decode == DECODE_GREEDY;
    if (request->width < 0 || request->width > MAX_WIDTH) {
        error_set(error, ERROR_INVALID, "width must be from 1 to %d", MAX_WIDTH);
        return error_point(error, "/neural/width");
    }
    if (greedy && request->width > 1)
        return refuse("width", "needs decode sample or beam: greedy makes one tour from each start",
                      error);
    if (request->method == METHOD_SEARCH && (!greedy || request->polish != POLISH_NONE))
        return refuse(greedy ? "polish" : "decode",
                      "is for the network's tours, and method search makes none", error);
    const int usual_width = greedy ? 1 : DEFAULT_WIDTH;
    *decoding = (struct decoding){request->decode, request->width ? request->width : usual_width,
                                  request->polish, request->seed};
    return true;
}

bool plan_request(const struct request *request, const struct device *device, struct plan *plan,
                  struct error *error) {
    const int n = request->instance.n;
    *plan = (struct plan){.method = request->method, .views = MAX_VIEWS, .starts = n};
    if (!plan_decoding(request, &plan->decoding, error))
        return false;
    if (request->method == METHOD_NEURAL) {
        if (!network_applies(&request->instance, error))
            return error_point(error, "/method");
    } else if (request->method == METHOD_SEARCH || n < HYBRID_MIN_STOPS || n > HYBRID_MAX_STOPS ||
               !network_applies(&request->instance, &(struct error){0})) {
        *plan = (struct plan){.method = METHOD_SEARCH};
        return true;
    } else if (device->streams == 0) {
        plan->views = request->effort == EFFORT_BEST ? MAX_VIEWS : 1;
        plan->starts = CPU_HYBRID_STARTS;
    }
    plan->views = request->augmentations ? request->augmentations : plan->views;
    plan->starts = MIN(request->starts ? request->starts : plan->starts, n);
    return true;
}
