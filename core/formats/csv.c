#include "core/formats/csv.h"

#include "core/base/macros.h"
#include "core/formats/numeral.h"

#include <csv.h>
#include <string.h>

enum { PIECE = 1 << 16 }; // bytes between looks at the limits
enum { OPTIONS = CSV_REPALL_NL | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL };

struct reader {
    struct csv_parser parser;
    struct table_builder table;
    int row;       // the one being read, from 1
    bool in_row;   // some of it has been fed to the parser
    bool by_space; // which makes empty cells mean nothing, unless they have quotes
};

static void on_cell(void *text, size_t size, void *context) {
    struct reader *reader = context;
    if (text || !reader->by_space)
        table_add_cell(&reader->table, text, size);
}

static void on_row(int terminator, void *context) {
    (void)terminator;
    struct reader *reader = context;
    table_end_row(&reader->table, reader->row++);
    reader->in_row = false;
}

static int is_never_space(unsigned char c) {
    (void)c;
    return 0;
}

static bool refuse(struct reader *reader, struct error *error) {
    if (csv_error(&reader->parser) != CSV_EPARSE)
        return error_no_memory(error);
    return error_set(error, ERROR_INVALID,
                     "row %d has a quotation mark that opens a cell and is not closed: close it, "
                     "and double any that is part of the text",
                     reader->row);
}

// Feeds the parser up to the end of a line, and returns where it stopped, or NULL.
static const char *feed(struct reader *reader, const char *at, const char *end) {
    const char *next = at, *last = MIN(end, at + PIECE) - 1;
    while (next < last && *next != '\n' && *next != '\r')
        next++;
    const char ending = *next++;
    reader->in_row = true;
    if (csv_parse(&reader->parser, at, next - at, on_cell, on_row, reader) != (size_t)(next - at))
        return NULL;
    // People type 5" pipe with no care for quotes, and that does no harm. But in a row that goes on
    // past its line, a stray quote could be swallowing stops.
    if (ending == '\n' || ending == '\r')
        csv_set_opts(&reader->parser, OPTIONS | (reader->in_row ? CSV_STRICT : 0));
    return next + (!reader->in_row && ending == '\r' && next < end && *next == '\n');
}

static bool read_rows(struct reader *reader, const char *at, const char *end, int max_rows,
                      const struct budget *budget, struct error *error) {
    for (const char *checked = at; at < end && reader->table.count < max_rows;) {
        if (at - checked >= PIECE) {
            checked = at;
            if (!table_has_room(&reader->table, error) || !reading_goes_on(budget, error))
                return false;
        }
        at = feed(reader, at, end);
        if (!at)
            return refuse(reader, error);
    }
    return (csv_fini(&reader->parser, on_cell, on_row, reader) == 0 || refuse(reader, error)) &&
           table_has_room(&reader->table, error);
}

static bool parts_cells(char c, char delimiter) {
    return c == delimiter || c == '\r' || c == '\n';
}

// From just inside a quoted cell to just past it.
static const char *skip_quoted(const char *at, const char *end) {
    while ((at = memchr(at, '"', end - at)) && at + 1 < end && at[1] == '"')
        at += 2;
    return at ? at + 1 : end;
}

// As in `1, "a, b" ,2`, which libcsv reads rightly only if it may trim every cell.
static bool has_padded_quotes(const char *text, const char *end, char delimiter) {
    for (const char *at = text; delimiter != ' ' && (at = memchr(at, '"', end - at));) {
        const char *before = at++;
        while (before > text && before[-1] == ' ')
            before--;
        if (before > text && !parts_cells(before[-1], delimiter))
            continue;
        const char *after = at = skip_quoted(at, end);
        while (after < end && *after == ' ')
            after++;
        if (*before == ' ' || (after > at && (after == end || parts_cells(*after, delimiter))))
            return true;
    }
    return false;
}

bool csv_read(const char *text, size_t size, char delimiter, int max_rows,
              const struct reading *reading, struct table *table, struct error *error) {
    struct reader reader = {.row = 1, .by_space = delimiter == ' '};
    csv_init(&reader.parser, OPTIONS);
    csv_set_delim(&reader.parser, delimiter);
    csv_set_blk_size(&reader.parser, MAX(size / 16, 128)); // by which a long cell's room grows
    if (!has_padded_quotes(text, text + size, delimiter))  // or else the spaces are the user's own
        csv_set_space_func(&reader.parser, is_never_space);
    bool ok = read_rows(&reader, text, text + size, max_rows, reading->budget, error);
    csv_free(&reader.parser);
    if (table_finish(&reader.table, reading->arena, table))
        return ok;
    table->count = 0;
    return error_no_memory(error);
}

static bool begins_as_formula(const char *cell) {
    if (*cell == '\t' || *cell == '\r')
        return true;
    cell += strspn(cell, " \t\r\n");
    return *cell && strchr("=+-@", *cell);
}

// Any delimiter gets quotes, and not only ours: a spreadsheet splits by that of its own country.
void csv_write_cell(struct buffer *out, const char *cell, const struct dialect *dialect) {
    if (!*cell && dialect->delimiter == ' ') {
        buffer_text(out, "\"\"");
        return;
    }
    const size_t plain =
        strcspn(cell, (char[]){',', ';', '\t', '"', '\r', '\n', dialect->delimiter, 0});
    const bool formula = begins_as_formula(cell), special = cell[plain];
    if (!formula && !special) {
        buffer_add(out, cell, plain);
        return;
    }
    const bool number = numeral_is_number(cell) && !strpbrk(cell, "\r\n");
    const bool quoted = special && (!number || strchr(cell, dialect->delimiter));
    buffer_text(out, quoted ? "\"" : "");
    buffer_text(out, formula && !number ? "'" : "");
    for (const char *quote = NULL; (quote = strchr(cell, '"')); cell = quote + 1) {
        buffer_add(out, cell, quote + 1 - cell);
        buffer_text(out, "\"");
    }
    buffer_text(out, cell);
    buffer_text(out, quoted ? "\"" : "");
}

void csv_write_number(struct buffer *out, struct number_text number,
                      const struct dialect *dialect) {
    char *point = strchr(number.text, '.');
    if (point)
        *point = dialect->decimal;
    const char *quote = point && *point == dialect->delimiter ? "\"" : "";
    buffer_text(out, quote);
    buffer_text(out, number.text);
    buffer_text(out, quote);
}

void csv_end_cell(struct buffer *out, const struct dialect *dialect) {
    buffer_add(out, &dialect->delimiter, 1);
}

void csv_end_row(struct buffer *out, const struct dialect *dialect) {
    buffer_text(out, dialect->crlf ? "\r\n" : "\n");
}
