#include "proto/writers.h"

#include "core/formats/sheet.h"
#include "proto/features.h"

#include <math.h>

static bool has_column(const struct sheet *sheet, const char *name) {
    char room[24];
    for (int column = 0; sheet && column < sheet->width; column++)
        if (strcmp(sheet_column_name(sheet, column, &room), name) == 0)
            return true;
    return false;
}

struct added_names added_names(const struct problem *problem) {
    const struct features *features = problem->features;
    const bool has_order = features ? features->has_order : has_column(problem->sheet, ORDER_NAME);
    const bool has_leg = features ? features->has_leg : has_column(problem->sheet, LEG_NAME);
    return has_order == has_leg ? (struct added_names){ORDER_NAME, LEG_NAME}
                                : (struct added_names){ORDER_NAME "_2", LEG_NAME "_2"};
}

bool is_added_name(const struct added_names *added, const char *name) {
    return strcmp(name, added->order) == 0 || strcmp(name, added->leg) == 0;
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
