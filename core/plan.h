// Decides what part the network takes in a request.
#pragma once

#include "core/solve.h"

struct plan {
    enum method method;
    int views, starts; // 0 for no rollouts
    struct decoding decoding;
};

// Fails if the request insists on the network where it cannot apply, or if its options for the
// network contradict each other.
bool plan_request(const struct request *request, const struct device *device, struct plan *plan,
                  struct error *error);
