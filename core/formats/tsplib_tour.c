#include "core/formats/scanner.h"
#include "core/formats/tsplib.h"

#include <strings.h>

static bool find_tour(struct scanner *scanner, struct error *error) {
    for (; scanner_in_text(scanner); scanner_skip_line(scanner))
        if (strcasecmp(scanner_word(scanner).text, "TOUR_SECTION") == 0)
            return true;
    return error_set(error, ERROR_INVALID, "the TSPLIB file has no TOUR_SECTION");
}

int *tsplib_read_tour(const char *text, size_t size, int n, struct arena *arena,
                      struct error *error) {
    struct scanner scanner;
    if (!scanner_open(&scanner, text, size, error) || !find_tour(&scanner, error))
        return NULL;
    int *tour = scanner_tour(&scanner, n, arena, error);
    if (tour && !scanner_list_ends(&scanner)) {
        (void)SCANNER_FAIL(&scanner, error, "the tour goes on after its %d nodes", n);
        return NULL;
    }
    return tour;
}

void tsplib_write_tour(struct buffer *out, const char *name, const int *tour, int n,
                       double length) {
    buffer_format(out,
                  "NAME : %s.tour\nCOMMENT : Length = %.15g\nTYPE : TOUR\nDIMENSION : %d\n"
                  "TOUR_SECTION\n",
                  *name ? name : "problem", length, n);
    for (int i = 0; i < n; i++) {
        buffer_unsigned(out, tour[i] + 1);
        buffer_text(out, "\n");
    }
    buffer_text(out, "-1\nEOF\n");
}
