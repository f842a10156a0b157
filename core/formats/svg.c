#include "core/formats/svg.h"

#include "core/problem/projection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Whole units, which are short to write, and fine enough to zoom in on 200,000 stops.
enum { SIDE = 100000, MARGIN = 3000, CAPTION = 5000, PIXEL = 125 };

void svg_text(struct buffer *out, const char *text) {
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    const char *plain = text;
    for (; *text; text++) {
        const unsigned char c = *text;
        const bool is_no_character =
            c == 0xef && text[1] == '\xbf' && (text[2] == '\xbe' || text[2] == '\xbf');
        const char *other = c < ' ' || is_no_character ? " " : c <= '>' ? entities[c] : NULL;
        if (!other)
            continue;
        buffer_add(out, plain, text - plain);
        buffer_text(out, other);
        text += is_no_character ? 2 : 0;
        plain = text + 1;
    }
    buffer_add(out, plain, text - plain);
}

// Turns the places into the picture's units, with north up, and returns the size that they cover.
// A narrow tour is centred in a picture that is wide enough for the caption.
static struct point lay_out(const struct instance *places, struct point *spots) {
    project_to_unit_square(places, spots);
    struct point size = {0, 0};
    for (int i = 0; i < places->n; i++)
        size = (struct point){fmax(size.x, spots[i].x), fmax(size.y, spots[i].y)};
    const double width = fmax(size.x, 0.6);
    for (int i = 0; i < places->n; i++)
        spots[i] = (struct point){round(MARGIN + SIDE * (spots[i].x + (width - size.x) / 2)),
                                  round(MARGIN + SIDE * (size.y - spots[i].y))};
    return (struct point){round(SIDE * width), round(SIDE * size.y)};
}

static void write_spot(struct buffer *out, const char *before, struct point spot) {
    buffer_text(out, before);
    buffer_unsigned(out, (unsigned)spot.x);
    buffer_text(out, " ");
    buffer_unsigned(out, (unsigned)spot.y);
}

static void write_route(struct buffer *out, const struct drawing *drawing,
                        const struct point *spots, double line) {
    buffer_format(out,
                  "<path class=\"route\" fill=\"none\" stroke=\"#2563eb\" stroke-width=\"%.0f\" "
                  "stroke-linejoin=\"round\" d=\"",
                  line);
    for (int i = 0; i < drawing->places.n; i++)
        write_spot(out, i == 0 ? "M" : " ", spots[drawing->tour[i]]);
    buffer_text(out, drawing->places.closed ? "Z\"/>\n" : "\"/>\n");
}

static void write_circle(struct buffer *out, const struct drawing *drawing,
                         const struct point *spots, int stop, double radius) {
    buffer_format(out, "<circle cx=\"%d\" cy=\"%d\" r=\"%d\"", (int)spots[stop].x,
                  (int)spots[stop].y, (int)radius);
    if (!drawing->labels || !drawing->labels[stop]) {
        buffer_text(out, "/>\n");
        return;
    }
    buffer_text(out, "><title>");
    svg_text(out, drawing->labels[stop]);
    buffer_text(out, "</title></circle>\n");
}

static void write_stops(struct buffer *out, const struct drawing *drawing,
                        const struct point *spots, double line) {
    const int n = drawing->places.n;
    buffer_text(out, "<g class=\"stops\" fill=\"#1e293b\">\n");
    if (n <= MAX_LABELLED_STOPS) {
        for (int i = 0; i < n; i++)
            write_circle(out, drawing, spots, drawing->tour[i], 1.7 * line);
    } else {
        buffer_format(
            out, "<path stroke=\"#1e293b\" stroke-width=\"%.0f\" stroke-linecap=\"round\" d=\"",
            2 * line);
        for (int i = 0; i < n; i++)
            write_spot(out, i == 0 ? "M" : "h0M", spots[drawing->tour[i]]);
        buffer_text(out, "h0\"/>\n");
    }
    buffer_format(out,
                  "</g>\n<g class=\"start\" fill=\"#ea580c\" stroke=\"#fff\" stroke-width=\"%d\">",
                  2 * PIXEL);
    write_circle(out, drawing, spots, drawing->tour[0], 7 * PIXEL);
    buffer_text(out, "</g>\n");
}

void svg_write_tour(struct buffer *out, const struct drawing *drawing) {
    struct point *spots = calloc(drawing->places.n, sizeof *spots);
    if (!spots) {
        out->failed = true;
        return;
    }
    const struct point size = lay_out(&drawing->places, spots);
    const int width = (int)size.x + 2 * MARGIN, height = (int)size.y + 2 * MARGIN + CAPTION;
    const double line = fmin(2 * PIXEL, fmax(0.06 * SIDE / sqrt(drawing->places.n), 0.25 * PIXEL));
    buffer_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" "
                  "height=\"%d\" viewBox=\"0 0 %d %d\">\n<title>",
                  width / PIXEL, height / PIXEL, width, height);
    svg_text(out, drawing->caption);
    buffer_text(out, "</title>\n<metadata id=\"reply\">");
    svg_text(out, drawing->reply);
    buffer_text(out, "</metadata>\n"
                     "<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    write_route(out, drawing, spots, line);
    write_stops(out, drawing, spots, line);
    // Scaled, because browsers cap the size of a font.
    buffer_format(out,
                  "<text class=\"caption\" transform=\"translate(%d %d) scale(%d)\" "
                  "font-family=\"sans-serif\" font-size=\"15\" fill=\"#475569\">",
                  MARGIN, height - MARGIN, PIXEL);
    svg_text(out, drawing->caption);
    buffer_text(out, "</text>\n</svg>\n");
    free(spots);
}
