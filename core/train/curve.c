#include "core/train/curve.h"

#include "core/base/file.h"

#include <limits.h>
#include <math.h>

static void print_csv(const struct curve *curve, FILE *out) {
    fputs("step,views,seconds,loss,gap_percent\n", out);
    for (const struct curve_point *p = curve->points; p < curve->points + curve->count; p++)
        fprintf(out, "%.0f,%.0f,%.1f,%.5f,%.4f\n", p->step, p->views, p->seconds, p->loss, p->gap);
}

enum { LEFT = 60, TOP = 36, WIDTH = 340, HEIGHT = 240, PANEL = 420, TICKS = 4 };

// The next of 1, 2, 5, 10, 20 and so on, from `value` up.
static double round_up(double value) {
    double power = pow(10, floor(log10(value)));
    return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

static void print_panel(const struct curve *curve, bool gaps, FILE *out) {
    double highest = 1e-6;
    for (int i = 0; i < curve->count; i++)
        highest = fmax(highest, gaps ? curve->points[i].gap : curve->points[i].loss);
    const double tick = round_up(highest / TICKS), views = curve->points[curve->count - 1].views;
    fprintf(out, "<g transform='translate(%d,%d)'>\n<text y='-14' font-weight='bold'>%s</text>\n",
            LEFT + gaps * PANEL, TOP, gaps ? "Validation gap, %" : "Loss");
    for (int i = 0; i <= TICKS; i++) {
        int y = HEIGHT - i * HEIGHT / TICKS;
        fprintf(
            out,
            "<path d='M0 %dh%d' stroke='#ddd'/><text x='-6' y='%d' text-anchor='end'>%g</text>\n",
            y, WIDTH, y + 4, i * tick);
    }
    fprintf(out, "<text y='%d'>0</text><text x='%d' y='%d' text-anchor='end'>%.0f views</text>\n",
            HEIGHT + 18, WIDTH, HEIGHT + 18, views);
    fputs("<path fill='none' stroke='#1f5fbf' stroke-width='2' stroke-linecap='round' d='", out);
    for (const struct curve_point *p = curve->points; p < curve->points + curve->count; p++)
        fprintf(out, "%c%.1f %.1fh0", p == curve->points ? 'M' : 'L', WIDTH * p->views / views,
                HEIGHT * (1 - (gaps ? p->gap : p->loss) / (TICKS * tick)));
    fputs("'/>\n</g>\n", out);
}

static void print_svg(const struct curve *curve, FILE *out) {
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='12'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        2 * PANEL, 2 * TOP + HEIGHT);
    print_panel(curve, false, out);
    print_panel(curve, true, out);
    fputs("</svg>\n", out);
}

static bool write_as(const struct curve *curve, const char *stem, const char *extension,
                     void (*print)(const struct curve *, FILE *), struct error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", stem, extension);
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    print(curve, output.stream);
    return output_commit(&output, error);
}

bool curve_write(const struct curve *curve, const char *stem, struct error *error) {
    return curve->count == 0 || (write_as(curve, stem, "csv", print_csv, error) &&
                                 write_as(curve, stem, "svg", print_svg, error));
}
