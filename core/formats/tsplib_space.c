#include "core/formats/tsplib_space.h"

#include "core/base/macros.h"

#include <math.h>
#include <stddef.h>
#include <strings.h>

static double nearest(double number) {
    return floor(number + 0.5);
}

static double euclidean(const double *a, const double *b) {
    const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return nearest(sqrt(x * x + y * y + z * z));
}

static double manhattan(const double *a, const double *b) {
    return nearest(fabs(a[0] - b[0]) + fabs(a[1] - b[1]) + fabs(a[2] - b[2]));
}

static double maximum(const double *a, const double *b) {
    return nearest(fmax(fabs(a[0] - b[0]), fmax(fabs(a[1] - b[1]), fabs(a[2] - b[2]))));
}

// The time of the slowest of a diffractometer's three motors. The first can turn either way round.
static double motors(const double *a, const double *b, const double *speeds) {
    const double turn = fabs(a[0] - b[0]);
    return nearest(100 * fmax(fmin(turn, fabs(turn - 360)) / speeds[0],
                              fmax(fabs(a[1] - b[1]) / speeds[1], fabs(a[2] - b[2]) / speeds[2])));
}

static double xray1(const double *a, const double *b) {
    return motors(a, b, (const double[]){1, 1, 1});
}

static double xray2(const double *a, const double *b) {
    return motors(a, b, (const double[]){1.25, 1.5, 1.15});
}

const struct space_metric *space_metric_named(const char *name) {
    static const struct space_metric metrics[] = {{"EUC_3D", euclidean},
                                                  {"MAN_3D", manhattan},
                                                  {"MAX_3D", maximum},
                                                  {"XRAY1", xray1},
                                                  {"XRAY2", xray2}};
    for (int i = 0; i < COUNT(metrics); i++)
        if (strcasecmp(name, metrics[i].name) == 0)
            return &metrics[i];
    return NULL;
}
