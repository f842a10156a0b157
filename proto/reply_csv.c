#include "core/formats/sheet.h"
#include "core/formats/text.h"
#include "proto/json_text.h"
#include "proto/writers.h"

#include <math.h>
#include <stdlib.h>

enum { HEADER = -1 };

struct writer {
    struct buffer *out;
    const struct problem *problem;
    struct dialect dialect;
    struct added_names added;
    bool *replaced; // [the sheet's width]
    struct buffer id;
};

static void write_cell(struct writer *writer, const char *cell) {
    csv_write_cell(writer->out, cell, &writer->dialect);
    csv_end_cell(writer->out, &writer->dialect);
}

static void write_own_cells(struct writer *writer, int stop) {
    const struct sheet *sheet = writer->problem->sheet;
    char room[24];
    for (int column = 0; column < sheet->width; column++) {
        const char *cell = stop == HEADER ? sheet_column_name(sheet, column, &room)
                                          : table_cell(&sheet->table, sheet->rows[stop], column);
        if (stop == HEADER)
            writer->replaced[column] = is_added_name(&writer->added, cell);
        if (!writer->replaced[column])
            write_cell(writer, cell);
    }
}

// For stops that came in another format.
static void write_made_cells(struct writer *writer, int stop) {
    const struct problem *problem = writer->problem;
    struct buffer *out = writer->out;
    if (stop == HEADER) {
        buffer_text(out, problem->ids ? "stop,id," : "stop,");
        buffer_text(out, !problem->places ? "" : problem->on_globe ? "lon,lat," : "x,y,");
        return;
    }
    buffer_unsigned(out, stop);
    buffer_text(out, ",");
    if (problem->ids) {
        writer->id.size = 0;
        id_write_text(&writer->id, problem->ids[stop]);
        write_cell(writer, writer->id.failed ? "" : writer->id.data);
    }
    if (problem->places) {
        buffer_json_real(out, problem->places[stop].x);
        buffer_text(out, ",");
        buffer_json_real(out, problem->places[stop].y);
        buffer_text(out, ",");
    }
}

static void write_rows(struct writer *writer, const int *tour) {
    const struct instance *instance = &writer->problem->request.instance;
    void (*write_cells)(struct writer *, int) =
        writer->problem->sheet ? write_own_cells : write_made_cells;
    struct buffer *out = writer->out;
    buffer_text(out, writer->dialect.byte_order_mark ? BYTE_ORDER_MARK : "");
    write_cells(writer, HEADER);
    write_cell(writer, writer->added.order);
    buffer_text(out, writer->added.leg);
    csv_end_row(out, &writer->dialect);
    for (int i = 0; i < instance->n; i++) {
        write_cells(writer, tour[i]);
        buffer_unsigned(out, i + 1);
        csv_end_cell(out, &writer->dialect);
        const double leg = leg_length(instance, tour, i);
        if (isnan(leg))
            csv_write_cell(out, "", &writer->dialect);
        else
            csv_write_number(out, number_rounded(leg, LEG_DIGITS), &writer->dialect);
        csv_end_row(out, &writer->dialect);
    }
}

void reply_write_csv(struct buffer *out, const struct problem *problem,
                     const struct answer *answer) {
    const struct sheet *sheet = problem->sheet;
    struct writer writer = {.out = out,
                            .problem = problem,
                            .dialect = sheet ? sheet->dialect
                                             : (struct dialect){.delimiter = ',', .decimal = '.'},
                            .added = added_names(problem),
                            .replaced = calloc(sheet ? sheet->width : 1, sizeof *writer.replaced)};
    if (writer.replaced)
        write_rows(&writer, answer->tour);
    out->failed |= !writer.replaced || writer.id.failed;
    buffer_free(&writer.id);
    free(writer.replaced);
}
