#include "proto/writers.h"

#include "core/formats/sheet.h"

#include <math.h>

struct added_names added_names(bool has_order, bool has_leg) {
    return has_order == has_leg ? (struct added_names){ORDER_NAME, LEG_NAME}
                                : (struct added_names){ORDER_NAME "_2", LEG_NAME "_2"};
}

struct added_names added_names_of_sheet(const struct sheet *sheet) {
    bool has_order = false, has_leg = false;
    for (int column = 0; sheet && column < sheet->width; column++) {
        char room[24];
        has_order |= strcmp(sheet_column_name(sheet, column, &room), ORDER_NAME) == 0;
        has_leg |= strcmp(sheet_column_name(sheet, column, &room), LEG_NAME) == 0;
    }
    return added_names(has_order, has_leg);
}

double leg_length(const struct instance *instance, const int *tour, int i) {
    if (i + 1 < instance->n)
        return instance_cost(instance, tour[i], tour[i + 1]);
    return instance->closed ? instance_cost(instance, tour[i], tour[0]) : NAN;
}

void id_write_text(struct buffer *out, struct span id) {
    const bool is_string = span_begins(id, '"');
    if (is_string && memchr(id.begin, '\\', span_size(id))) {
        json_t *string = span_value(id);
        buffer_text(out, string ? json_string_value(string) : "");
        out->failed |= !string;
        json_decref(string);
    } else if (id.begin) {
        buffer_add(out, id.begin + is_string, span_size(id) - 2 * (size_t)is_string);
    }
    buffer_add(out, "", 1);
}
