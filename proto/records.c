#include "proto/records.h"

#include "proto/parse.h"
#include "proto/value.h"

#include <stdlib.h>

struct reader {
    json_t *columns;     // each key's column
    struct span *values; // [the columns]: those of the current record
    struct table_builder table;
    bool failed; // memory ran out
};

// The header has the keys in the order in which they first come.
static bool add_header(struct reader *reader, const json_t *records, struct error *error) {
    for (int i = 0; i < (int)json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (!json_is_object(record)) {
            value_refuse(record, "each record", "an object with coordinates", error);
            return error_in_element(error, i);
        }
        for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
            const char *key = json_object_iter_key(at);
            if (json_object_get(reader->columns, key))
                continue;
            if (json_object_set_new(reader->columns, key, json_integer(reader->table.row_width)))
                return error_no_memory(error);
            table_add_cell(&reader->table, key, strlen(key));
            if (!table_has_room(&reader->table, error))
                return false;
        }
    }
    table_end_row(&reader->table, 1);
    return true;
}

// A table has no NUL, so a string with one is kept as it was written too.
static void add_value(struct reader *reader, struct span value) {
    const bool is_string = span_begins(value, '"');
    json_t *string = is_string ? span_value(value) : NULL;
    reader->failed |= is_string && !string;
    if (string && strlen(json_string_value(string)) == json_string_length(string))
        table_add_cell(&reader->table, json_string_value(string), json_string_length(string));
    else
        table_add_cell(&reader->table, value.begin, span_begins(value, 'n') ? 0 : span_size(value));
    json_decref(string);
}

static bool add_record(struct reader *reader, struct span record, int number, struct error *error) {
    for (struct walk walk = span_walk(record); walk_next(&walk);) {
        json_t *key = span_value(walk.key);
        const json_t *column = json_object_get(reader->columns, json_string_value(key));
        json_decref(key);
        if (!column)
            return error_no_memory(error);
        reader->values[json_integer_value(column)] = walk.value;
    }
    for (size_t column = 0; column < json_object_size(reader->columns); column++) {
        add_value(reader, reader->values[column]);
        reader->values[column] = (struct span){0};
    }
    if (reader->failed || reader->table.text.failed)
        return error_no_memory(error);
    if (!reader->table.row_filled) {
        error_set(error, ERROR_INVALID,
                  "each record must have coordinates, but that of row %d is empty: delete it",
                  number);
        return error_in_element(error, number - 1);
    }
    table_end_row(&reader->table, number);
    return true;
}

static bool add_records(struct reader *reader, struct span text, int count,
                        const struct budget *budget, struct error *error) {
    enum { CELL_BYTES = 14 }; // the least that the sheet will count for each
    const size_t width = json_object_size(reader->columns);
    if (!reading_has_room((double)width * count * CELL_BYTES, "the table", error))
        return false;
    reader->values = calloc(width + 1, sizeof *reader->values);
    if (!reader->values)
        return error_no_memory(error);
    for (struct walk walk = span_walk(text); walk_next(&walk);)
        if (!add_record(reader, walk.value, walk.count, error) ||
            (walk.count % 256 == 0 && !reading_goes_on(budget, error)))
            return false;
    return true;
}

bool records_read(struct span text, const struct reading *reading, struct table *table,
                  struct error *error) {
    const int count = span_count(text);
    if (!reading_takes_stops(reading, count, "the array", error))
        return false;
    struct reader reader = {.columns = json_object()};
    json_t *records = parse_json(text, reading->budget, error);
    bool ok = records && (reader.columns || error_no_memory(error)) &&
              add_header(&reader, records, error);
    json_decref(records);
    ok = ok && add_records(&reader, text, count, reading->budget, error);
    json_decref(reader.columns);
    free(reader.values);
    const bool whole = table_finish(&reader.table, reading->arena, table);
    return ok && (whole || error_no_memory(error));
}
