#include "tools/tour/chart.h"

#include "core/base/macros.h"
#include "core/formats/svg.h"

#include <math.h>
#include <string.h>

enum { LEFT = 84, TOP = 20, WIDTH = 560, HEIGHT = 380, BOTTOM = 52, LINE = 20, LETTER = 7 };

// In percent. Smaller gaps, 0 and below included, lie on the bottom line.
static const double LEAST_GAP = 1e-4;

// Okabe and Ito's, which the colour-blind can tell apart. Further variants take further shapes.
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
static const char *const SHAPES[] = {"M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0z", "M-.9-.9h1.8v1.8h-1.8z",
                                     "M0-1.2l1.2 2h-2.4z", "M0-1.3l1.3 1.3-1.3 1.3-1.3-1.3z"};

// Whole powers of ten.
struct scale {
    int low, high;
};

static double percent(const struct mark *mark) {
    return fmax(100 * mark->gap, LEAST_GAP);
}

static double milliseconds(const struct mark *mark) {
    return fmax(1e3 * mark->seconds, 1e-3);
}

static struct scale scale_of(const struct mark *marks, int count,
                             double (*value)(const struct mark *)) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = fmin(low, log10(value(&marks[i])));
        high = fmax(high, log10(value(&marks[i])));
    }
    return (struct scale){(int)floor(low), (int)fmax(ceil(high), floor(low) + 1)};
}

static double place(struct scale scale, double value) {
    return (log10(value) - scale.low) / (scale.high - scale.low);
}

static void write_axes(struct buffer *out, struct scale time, struct scale gap) {
    for (int power = time.low; power <= time.high; power++) {
        const double ms = pow(10, power), x = WIDTH * place(time, ms);
        buffer_format(out,
                      "<path d='M%.1f 0v%d' stroke='#ddd'/>"
                      "<text x='%.1f' y='%d' text-anchor='middle'>%g %s</text>\n",
                      x, HEIGHT, x, HEIGHT + 22, power < 3 ? ms : ms / 1e3, power < 3 ? "ms" : "s");
    }
    for (int power = gap.low; power <= gap.high; power++) {
        const double value = pow(10, power), y = HEIGHT * (1 - place(gap, value));
        buffer_format(out,
                      "<path d='M0 %.1fh%d' stroke='#ddd'/>"
                      "<text x='-10' y='%.1f' text-anchor='end'>%s%g%%</text>\n",
                      y, WIDTH, y + 4, value < 2 * LEAST_GAP ? "≤" : "", value);
    }
    buffer_format(out,
                  "<g text-anchor='middle' font-weight='bold'>"
                  "<text x='%d' y='%d'>Wall time for an instance</text>"
                  "<text transform='translate(%d,%d)rotate(-90)'>Gap</text></g>\n",
                  WIDTH / 2, HEIGHT + 42, 18 - LEFT, HEIGHT / 2);
}

// Leaves the element open.
static void begin_symbol(struct buffer *out, int variant, double x, double y, bool large) {
    buffer_format(out, "<path transform='translate(%.1f,%.1f)scale(%g)' d='%s' fill='%s' %s>", x, y,
                  large ? 7 : 3.5, SHAPES[variant / COUNT(COLOURS) % COUNT(SHAPES)],
                  COLOURS[variant % COUNT(COLOURS)],
                  large ? "stroke='white' stroke-width='.2'" : "opacity='.45'");
}

static void write_mark(struct buffer *out, const struct grid *grid, const struct mark *mark,
                       struct scale time, struct scale gap) {
    const char *label = grid->variants[mark->variant].label;
    begin_symbol(out, mark->variant, WIDTH * place(time, milliseconds(mark)),
                 HEIGHT * (1 - place(gap, percent(mark))), mark->large);
    buffer_text(out, "<title>");
    svg_text(out, mark->name);
    buffer_text(out, *label ? ", " : "");
    svg_text(out, label);
    buffer_format(out, ": %.4f%% in %.2f ms</title></path>\n", 100 * mark->gap,
                  1e3 * mark->seconds);
}

void chart_write(struct buffer *out, const struct grid *grid, const struct mark *marks, int count) {
    const struct scale time = scale_of(marks, count, milliseconds);
    const struct scale gap = scale_of(marks, count, percent);
    size_t longest = 0;
    for (int i = 0; i < grid->count; i++)
        longest = MAX(longest, strlen(grid->variants[i].label));
    buffer_format(out,
                  "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                  "font-family='sans-serif' font-size='12'>\n"
                  "<rect width='100%%' height='100%%' fill='white'/>\n"
                  "<g transform='translate(%d,%d)'>\n",
                  LEFT + WIDTH + 3 * LINE + LETTER * (int)longest,
                  TOP + MAX(HEIGHT + BOTTOM, LINE * grid->count), LEFT, TOP);
    write_axes(out, time, gap);
    for (int i = 0; i < count; i++)
        write_mark(out, grid, &marks[i], time, gap);
    for (int i = 0; grid->count > 1 && i < grid->count; i++) {
        begin_symbol(out, i, WIDTH + 1.5 * LINE, LINE * (i + 0.5), true);
        buffer_format(out, "</path><text x='%d' y='%d'>", WIDTH + 44, LINE * i + 14);
        svg_text(out, grid->variants[i].label);
        buffer_text(out, "</text>\n");
    }
    buffer_text(out, "</g>\n</svg>\n");
}
