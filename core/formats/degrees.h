#pragma once

#include "core/problem/instance.h"

// Whether points that are called x and y could well be longitudes and latitudes, in either order.
bool points_look_like_degrees(const struct point *points, int n);
