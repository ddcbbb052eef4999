/* From a result to JSON, by the tables of fields. */
#include "result.h"

#include <jansson.h>

/* 15 digits print 0.1 as 0.1, and hold every count that a double can tell from its neighbour. */
#define COMPACT (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

static json_t *encode_value(struct value value)
{
    if (value.type == VALUE_TEXT) {
        g_autofree char *valid = g_utf8_make_valid(value.text, -1); /* a file's name may not be */

        return json_string(valid);
    }
    if (value.type == VALUE_FLAG)
        return json_boolean(value.number != 0);
    if (value.type != VALUE_NUMBER)
        return json_null();
    return number_is_whole(value.number) ? json_integer((json_int_t)value.number)
                                         : json_real(value.number);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the structs nest */

static json_t *encode_record(const struct schema *schema, const char *record);

static json_t *encode_item(const struct field *field, const char *item)
{
    if (field->type != FIELD_RECORD)
        return encode_value(field_value(field, item));
    return field_is_blank(field, item) ? json_null() : encode_record(field->schema, item);
}

static json_t *encode_list(const struct field *field, const GArray *array)
{
    const bool is_map = field->schema && field->schema->shape == SHAPE_ENTRY;
    json_t *list = is_map ? json_object() : json_array();

    for (size_t i = 0; i < array_count(array); i++) {
        json_t *item = encode_item(field, array->data + i * field_item_size(field));

        if (is_map)
            json_object_set(list, json_string_value(json_array_get(item, 0)),
                            json_array_get(item, 1));
        else
            json_array_append(list, item);
        json_decref(item);
    }
    return list;
}

static json_t *encode_record(const struct schema *schema, const char *record)
{
    json_t *json = schema->shape == SHAPE_OBJECT ? json_object() : json_array();

    for (const struct field *field = schema->fields; field && field->key; field++) {
        const char *member = record + field->offset;
        const GArray *array = field->is_list ? *(GArray *const *)member : NULL;

        if (field->optional &&
            (field->is_list ? !array_count(array) : field_is_blank(field, member)))
            continue;

        json_t *value = field->is_list ? encode_list(field, array) : encode_item(field, member);
        if (schema->shape == SHAPE_OBJECT)
            json_object_set_new(json, field->key, value);
        else
            json_array_append_new(json, value);
    }
    return json;
}

/* NOLINTEND(misc-no-recursion) */

static json_t *encode_listing_row(const struct listing *listing, const struct listing_row *row)
{
    json_t *json = json_object();

    LIST_FOR_EACH (value, row->values) {
        const char *key = list_items(listing->keys)[value - list_items(row->values)];

        if (value->type != VALUE_ABSENT)
            json_object_set_new(json, key, encode_value(*value));
        if (value->margin > 0)
            json_object_set_new(
                json, text_printf("%s_ci", key),
                json_pack("[oo]", encode_value(value_of_number(value->number - value->margin)),
                          encode_value(value_of_number(value->number + value->margin))));
        if (value->lower_bound)
            json_object_set_new(json, text_printf("%s_lower_bound", key), json_true());
    }
    return json;
}

static json_t *encode_listing_rows(const struct listing *listing)
{
    if (listing->typed.schema)
        return encode_list(&(struct field){.type = FIELD_RECORD, .schema = listing->typed.schema},
                           listing->typed.array);

    json_t *rows = json_array();
    LIST_FOR_EACH (row, listing->rows)
        json_array_append_new(rows, encode_listing_row(listing, row));
    return rows;
}

static json_t *encode_result(const struct result *result)
{
    json_t *document = encode_record(&result_schema, (const char *)result);

    json_object_update_new(document,
                           encode_record(&result_kind_schemas[result->kind], (const char *)result));
    LIST_FOR_EACH (facts, result->facts)
        json_object_update_new(document, encode_record(facts->schema, facts->array->data));
    if (list_count(result->listings))
        json_object_set_new(document, "tables", json_array());
    LIST_FOR_EACH (listing, result->listings) {
        if (list_count(listing->columns))
            json_array_append_new(json_object_get(document, "tables"),
                                  encode_record(&listing_schema, (const char *)listing));
        json_object_set_new(document, listing->name, encode_listing_rows(listing));
    }
    return document;
}

static void append(GString *out, const char *before, const json_t *json)
{
    g_autofree char *text = json_dumps(json, COMPACT);

    g_string_append(g_string_append(out, before), text);
}

void result_save_json(GString *out, const struct result *result)
{
    json_t *document =
        result->saved_text ? json_loads(result->saved_text, 0, NULL) : encode_result(result);
    const char *key, *separator = "{\n ";
    json_t *value;

    if (result->timing && !result->saved_text)
        json_object_set_new(document, "timing", encode_result(result->timing));
    json_object_foreach (document, key, value) {
        json_auto_t *name = json_string(key);
        const json_t *first = json_array_get(value, 0);

        append(out, separator, name);
        separator = ",\n ";
        if (!json_is_object(first)) {
            append(out, ": ", value);
            continue;
        }
        for (size_t i = 0; i < json_array_size(value); i++)
            append(out, i == 0 ? ": [\n  " : ",\n  ", json_array_get(value, i));
        g_string_append(out, "\n ]");
    }
    g_string_append(out, "\n}\n");
    json_decref(document);
}
