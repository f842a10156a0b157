#include "proto/records.h"

#include "proto/json_text.h"
#include "proto/parse.h"
#include "proto/value.h"

static bool gather_keys(const json_t *records, json_t *keys, struct error *error) {
    for (int i = 0; i < (int)json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (json_object_size(record) == 0) {
            value_refuse(record, "each record", "an object with coordinates", error);
            return error_in_element(error, i);
        }
        if (json_object_update_missing(keys, record) != 0)
            return error_no_memory(error);
    }
    const double cells = (double)json_object_size(keys) * (double)json_array_size(records);
    return reading_has_room(cells * (1 + sizeof(uint32_t)), "the table", error);
}

static void add_value(struct table_builder *table, const json_t *value, struct buffer *scratch) {
    scratch->size = 0;
    if (json_is_string(value))
        buffer_text(scratch, json_string_value(value));
    else if (value && !json_is_null(value))
        buffer_json(scratch, value);
    table_add_cell(table, scratch->data, scratch->size);
}

static bool fill_table(const json_t *records, json_t *keys, const struct reading *reading,
                       struct table *table, struct error *error) {
    struct table_builder builder = {0};
    struct buffer scratch = {0};
    bool ok = true;
    for (int row = 0; ok && row <= (int)json_array_size(records); row++) {
        for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
            const char *key = json_object_iter_key(at);
            if (row == 0)
                table_add_cell(&builder, key, strlen(key));
            else
                add_value(&builder, json_object_get(json_array_get(records, row - 1), key),
                          &scratch);
        }
        table_end_row(&builder, row > 0 ? row : 1);
        ok = row % 256 != 255 || reading_goes_on(reading->budget, error);
    }
    const bool whole = table_finish(&builder, reading->arena, table) && !scratch.failed;
    buffer_free(&scratch);
    return ok && (whole || error_no_memory(error));
}

bool records_read(struct span text, const struct reading *reading, struct table *table,
                  struct error *error) {
    if (!reading_takes_stops(reading, span_count(text), "the array", error))
        return false;
    json_t *records = parse_json(text, reading->budget, error), *keys = json_object();
    const bool ok = records && (keys || error_no_memory(error)) &&
                    gather_keys(records, keys, error) &&
                    fill_table(records, keys, reading, table, error);
    json_decref(keys);
    json_decref(records);
    return ok;
}
