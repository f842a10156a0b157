#include "core/formats/tsplib.h"

#include "core/base/macros.h"
#include "core/formats/scanner.h"
#include "core/formats/tsplib_parts.h"

#include <math.h>
#include <string.h>
#include <strings.h>

// Which cells a matrix lists, row by row. A triangle by columns is the other triangle by rows.
struct layout {
    const char *name;
    bool below, diagonal, above;
};

static const struct layout LAYOUTS[] = {
    {"FULL_MATRIX", true, true, true},     {"UPPER_ROW", false, false, true},
    {"LOWER_ROW", true, false, false},     {"UPPER_DIAG_ROW", false, true, true},
    {"LOWER_DIAG_ROW", true, true, false}, {"UPPER_COL", true, false, false},
    {"LOWER_COL", false, false, true},     {"UPPER_DIAG_COL", true, true, false},
    {"LOWER_DIAG_COL", false, true, true},
};

struct reader {
    struct scanner scanner;
    const struct reading *reading;
    struct error *error;
    struct tsplib_parts parts;
    struct word name;
    const struct layout *layout;
    bool by_neighbours; // EDGE_DATA_FORMAT is ADJ_LIST
};

#define FAIL(reader, ...) SCANNER_FAIL(&(reader)->scanner, (reader)->error, __VA_ARGS__)

static bool is(const struct word *word, const char *name) {
    return strcasecmp(word->text, name) == 0;
}

static bool read_type(struct reader *reader) {
    struct word type = scanner_word(&reader->scanner);
    reader->parts.one_way = is(&type, "ATSP");
    reader->parts.is_graph = is(&type, "HCP");
    if (is(&type, "TSP") || is(&type, "ATSP") || is(&type, "HCP") || strcasestr(type.text, "VRP"))
        return true;
    return FAIL(reader, "TYPE is \"%s\", but only TSP, ATSP and HCP can be solved", type.text);
}

static bool read_dimension(struct reader *reader) {
    double n = 0;
    if (reader->parts.n)
        return FAIL(reader, "DIMENSION is given twice");
    if (!scanner_number(&reader->scanner, "the number of nodes", &n, reader->error))
        return false;
    if (n < 1 || n != floor(n))
        return FAIL(reader, "DIMENSION is %.15g, but must be a whole number from 1", n);
    if (!reading_takes_stops(reader->reading, n, "the file", reader->error))
        return error_prefix(reader->error, "line %d: DIMENSION is %.15g", reader->scanner.line, n);
    reader->parts.n = (int)n;
    return true;
}

static bool read_metric(struct reader *reader) {
    struct tsplib_parts *parts = &reader->parts;
    if (parts->has_metric)
        return FAIL(reader, "EDGE_WEIGHT_TYPE is given twice");
    struct word type = scanner_word(&reader->scanner);
    parts->has_metric = true;
    parts->metric = METRIC_MATRIX;
    parts->space = space_metric_named(type.text);
    for (enum metric metric = METRIC_EUC_2D; metric <= METRIC_GEO; metric++)
        if (is(&type, metric_name(metric)))
            parts->metric = metric;
    if (parts->metric != METRIC_MATRIX || parts->space || is(&type, "EXPLICIT"))
        return true;
    return FAIL(
        reader,
        "EDGE_WEIGHT_TYPE is \"%s\", but must be EUC_2D, CEIL_2D, MAN_2D, MAX_2D, ATT, GEO, "
        "EUC_3D, MAN_3D, MAX_3D, XRAY1, XRAY2, or EXPLICIT with a matrix",
        type.text);
}

static bool read_edge_format(struct reader *reader) {
    struct word format = scanner_word(&reader->scanner);
    reader->by_neighbours = is(&format, "ADJ_LIST");
    return reader->by_neighbours || is(&format, "EDGE_LIST") ||
           FAIL(reader, "EDGE_DATA_FORMAT is \"%s\", but must be EDGE_LIST or ADJ_LIST",
                format.text);
}

static bool read_layout(struct reader *reader) {
    struct word format = scanner_word(&reader->scanner);
    for (int i = 0; i < COUNT(LAYOUTS); i++) {
        if (is(&format, LAYOUTS[i].name)) {
            reader->layout = &LAYOUTS[i];
            return true;
        }
    }
    return is(&format, "FUNCTION") ||
           FAIL(reader, "EDGE_WEIGHT_FORMAT is \"%s\", which is not a TSPLIB layout", format.text);
}

// Keeps a small file with a large DIMENSION from claiming much memory.
static bool has_room(struct reader *reader, size_t numbers) {
    if (numbers <= (size_t)(reader->scanner.end - reader->scanner.at) / 2)
        return true;
    return FAIL(reader, "DIMENSION %d calls for %zu numbers here, but the file ends before that",
                reader->parts.n, numbers);
}

// The first node settles whether all have two coordinates or three.
static bool read_node(struct reader *reader, struct nodes *nodes, bool *seen) {
    struct scanner *scanner = &reader->scanner;
    int stop = 0, count = 0;
    if (!scanner_stop(scanner, reader->parts.n, &stop, reader->error))
        return false;
    if (seen[stop])
        return FAIL(reader, "node %d is listed twice", stop + 1);
    seen[stop] = true;
    for (; count < 3 && scanner_in_line(scanner); count++)
        if (!scanner_number(scanner, "a coordinate", &nodes->at[stop][count], reader->error))
            return false;
    if (count < 2 || scanner_in_line(scanner))
        return FAIL(reader, "expected a node number and two or three coordinates");
    if (nodes->dimensions && count != nodes->dimensions)
        return FAIL(reader, "node %d has %d coordinates, but those before it have %d", stop + 1,
                    count, nodes->dimensions);
    nodes->dimensions = count;
    return true;
}

static bool read_nodes(struct reader *reader, struct nodes *result) {
    const int n = reader->parts.n;
    if (!has_room(reader, 2 * (size_t)n))
        return false;
    struct nodes nodes = {.at = arena_alloc(reader->reading->arena, n, sizeof *nodes.at)};
    bool *seen = ARENA_NEW(reader->reading->arena, bool, n);
    if (!nodes.at || !seen)
        return error_no_memory(reader->error);
    for (int i = 0; i < n; i++) {
        if (!scanner_sees_number(&reader->scanner))
            return FAIL(reader, "DIMENSION is %d, but the nodes end after %d", n, i);
        if (!read_node(reader, &nodes, seen) ||
            (i % 4096 == 4095 && !reading_goes_on(reader->reading->budget, reader->error)))
            return false;
    }
    *result = nodes;
    return true;
}

static bool skip_section(struct reader *reader) {
    while (scanner_sees_number(&reader->scanner))
        scanner_skip_line(&reader->scanner);
    return true;
}

// Nodes that are only for drawing are left out if they are faulty.
static bool read_display(struct reader *reader, struct nodes *nodes) {
    return (read_nodes(reader, nodes) || reader->error->kind == ERROR_INVALID) &&
           skip_section(reader);
}

static bool read_row(struct reader *reader, int row, double *matrix) {
    const struct layout *layout = reader->layout;
    size_t n = reader->parts.n;
    int first = layout->below ? 0 : row + !layout->diagonal;
    int end = layout->above ? (int)n : row + layout->diagonal;
    for (int column = first; column < end; column++) {
        double cost = 0;
        if (!scanner_number(&reader->scanner, "a cost", &cost, reader->error))
            return false;
        if (column == row)
            continue;
        if (cost < 0)
            return FAIL(reader, "the cost from node %d to %d is %.15g, but must be at least 0",
                        row + 1, column + 1, cost);
        matrix[row * n + column] = cost;
        if (layout->below != layout->above)
            matrix[column * n + row] = cost;
    }
    return true;
}

static bool read_matrix(struct reader *reader) {
    const struct layout *layout = reader->layout;
    if (!layout)
        return FAIL(reader, "EDGE_WEIGHT_FORMAT must give the layout before the matrix");
    size_t n = reader->parts.n;
    if (!has_room(reader,
                  n * (n - 1) / 2 * (layout->below + layout->above) + n * layout->diagonal) ||
        !tsplib_matrix_fits((int)n, reader->error))
        return false;
    double *matrix = ARENA_NEW(reader->reading->arena, double, n *n);
    if (!matrix)
        return error_no_memory(reader->error);
    for (int row = 0; row < (int)n; row++)
        if (!read_row(reader, row, matrix) ||
            (row % 16 == 15 && !reading_goes_on(reader->reading->budget, reader->error)))
            return false;
    reader->parts.matrix = matrix;
    return true;
}

static bool read_fixed(struct reader *reader) {
    struct tsplib_parts *parts = &reader->parts;
    struct scanner *scanner = &reader->scanner;
    size_t room = MIN((size_t)parts->n, (size_t)(scanner->end - scanner->at) / 2);
    struct leg *legs = ARENA_NEW(reader->reading->arena, struct leg, room + 1);
    if (!legs)
        return error_no_memory(reader->error);
    parts->fixed = legs;
    for (; !scanner_list_ends(scanner); parts->fixed_count++) {
        struct leg *leg = &legs[parts->fixed_count];
        if (parts->fixed_count == parts->n)
            return FAIL(reader, "there are more fixed edges than a tour has");
        if (!scanner_stop(scanner, parts->n, &leg->from, reader->error) ||
            !scanner_stop(scanner, parts->n, &leg->to, reader->error))
            return false;
        if (leg->from == leg->to)
            return FAIL(reader, "the fixed edge joins node %d to itself", leg->from + 1);
    }
    return true;
}

// Lines of `from to`, or of `from to to … -1`.
static bool read_edges(struct reader *reader) {
    struct scanner *scanner = &reader->scanner;
    const int n = reader->parts.n;
    if (!tsplib_matrix_fits(n, reader->error))
        return false;
    bool *edges = ARENA_NEW(reader->reading->arena, bool, (size_t)n *n);
    if (!edges)
        return error_no_memory(reader->error);
    for (int from = 0, to = 0, count = 0; !scanner_list_ends(scanner);) {
        if (!scanner_stop(scanner, n, &from, reader->error))
            return false;
        for (int i = 0; reader->by_neighbours ? !scanner_list_ends(scanner) : i < 1; i++) {
            if (!scanner_stop(scanner, n, &to, reader->error) ||
                (++count % 16384 == 0 && !reading_goes_on(reader->reading->budget, reader->error)))
                return false;
            edges[(size_t)from * n + to] = true;
            edges[(size_t)to * n + from] |= !reader->parts.one_way;
        }
    }
    reader->parts.edges = edges;
    return true;
}

static bool read_coordinates(struct reader *reader) {
    struct tsplib_parts *parts = &reader->parts;
    const bool is_explicit = parts->has_metric && parts->metric == METRIC_MATRIX && !parts->space;
    return (is_explicit ? read_display : read_nodes)(reader, &parts->nodes);
}

static bool read_display_data(struct reader *reader) {
    return read_display(reader, &reader->parts.display);
}

// Other sections are for vehicles.
static bool read_section(struct reader *reader, const struct word *key, unsigned *seen) {
    static const struct {
        const char *name;
        bool (*read)(struct reader *reader);
    } sections[] = {{"NODE_COORD_SECTION", read_coordinates},
                    {"DISPLAY_DATA_SECTION", read_display_data},
                    {"EDGE_WEIGHT_SECTION", read_matrix},
                    {"EDGE_DATA_SECTION", read_edges},
                    {"FIXED_EDGES_SECTION", read_fixed}};
    const char *name = is(key, "FIXED_EDGES") ? "FIXED_EDGES_SECTION" : key->text;
    if (!reader->parts.n)
        return FAIL(reader, "DIMENSION must come before %s", key->text);
    for (int i = 0; i < COUNT(sections); i++) {
        if (strcasecmp(name, sections[i].name) != 0)
            continue;
        if (*seen & 1U << i)
            return FAIL(reader, "%s is given twice", key->text);
        *seen |= 1U << i;
        return sections[i].read(reader) &&
               (!scanner_sees_number(&reader->scanner) ||
                FAIL(reader, "%s goes on past what DIMENSION %d calls for", key->text,
                     reader->parts.n));
    }
    return strcasestr(key->text, "FIXED")
               ? FAIL(reader, "%s is no section: write FIXED_EDGES_SECTION", key->text)
               : skip_section(reader);
}

// Other keys, such as COMMENT and CAPACITY, have no bearing on a tour.
static bool read_header(struct reader *reader, const struct word *key) {
    bool ok = true;
    if (is(key, "NAME"))
        reader->name = scanner_word(&reader->scanner);
    else if (is(key, "TYPE"))
        ok = read_type(reader);
    else if (is(key, "DIMENSION"))
        ok = read_dimension(reader);
    else if (is(key, "EDGE_WEIGHT_TYPE"))
        ok = read_metric(reader);
    else if (is(key, "EDGE_WEIGHT_FORMAT"))
        ok = read_layout(reader);
    else if (is(key, "EDGE_DATA_FORMAT"))
        ok = read_edge_format(reader);
    scanner_skip_line(&reader->scanner);
    return ok;
}

bool tsplib_read(const char *text, size_t size, const struct reading *reading, struct tsplib *file,
                 struct error *error) {
    struct reader reader = {.reading = reading, .error = error, .parts.metric = METRIC_MATRIX};
    if (!scanner_open(&reader.scanner, text, size, error))
        return false;
    for (unsigned seen = 0; scanner_in_text(&reader.scanner);) {
        // Above the sections, such a line may go on with a comment.
        if (seen && scanner_sees_number(&reader.scanner))
            return FAIL(&reader, "these numbers are in no section: check the line above them");
        struct word key = scanner_word(&reader.scanner);
        if (is(&key, "EOF"))
            break;
        const bool is_section = strcasestr(key.text, "_SECTION") || is(&key, "FIXED_EDGES");
        if (!(is_section ? read_section(&reader, &key, &seen) : read_header(&reader, &key)))
            return false;
    }
    reader.parts.name = arena_print(reading->arena, "%s", reader.name.text);
    return tsplib_assemble(&reader.parts, reading, file, error);
}
