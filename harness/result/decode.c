/* From JSON to structs, by their tables of fields. */
#include "decode.h"

#define NO_CHOICE UINT32_MAX

static uint32_t find_choice(const struct field *field, const char *name)
{
    for (uint32_t i = 0; name && (i == 0 || field->names[i]); i++) {
        if (text_equal(field->names[i], name))
            return i;
    }
    return NO_CHOICE;
}

bool decode_fits(const struct field *field, const json_t *json)
{
    if (field->type == FIELD_CHOICE)
        return find_choice(field, json_string_value(json)) != NO_CHOICE;
    return field->type == FIELD_TEXT     ? json_is_string(json)
           : field->type == FIELD_NUMBER ? json_is_number(json)
                                         : json_is_boolean(json);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the structs nest */

static void decode_item(const struct field *field, char *item, const json_t *json)
{
    if (field->type == FIELD_RECORD)
        decode_record(field->schema, item, json);
    else if (!decode_fits(field, json))
        return;
    else if (field->type == FIELD_TEXT)
        *(const char **)item = text_intern(json_string_value(json));
    else if (field->type == FIELD_NUMBER)
        *(double *)item = json_number_value(json);
    else if (field->type == FIELD_FLAG)
        *(bool *)item = json_is_true(json);
    else if (field->type == FIELD_VALUE)
        *(struct value *)item = value_of_flag(json_is_true(json));
    else
        *(unsigned int *)item = find_choice(field, json_string_value(json));
}

static void decode_list_item(const struct field *field, GArray **array, const json_t *json)
{
    const size_t size = field_item_size(field);

    if (field->type != FIELD_RECORD && !decode_fits(field, json))
        return;
    if (!*array)
        *array = g_array_new(false, true, (guint)size);

    char *item = g_array_set_size(*array, (*array)->len + 1)->data + ((*array)->len - 1) * size;
    if (field->type == FIELD_RECORD)
        schema_clear(field->schema, item);
    decode_item(field, item, json);
}

static void decode_list(const struct field *field, GArray **array, json_t *json)
{
    const bool is_map = field->schema && field->schema->shape == SHAPE_ENTRY;
    const char *key;
    json_t *value;

    for (size_t i = 0; i < json_array_size(json); i++)
        decode_list_item(field, array, json_array_get(json, i));
    json_object_foreach (is_map ? json : NULL, key, value) {
        json_auto_t *entry = json_pack("[sO]", key, value);

        decode_list_item(field, array, entry);
    }
}

void decode_record(const struct schema *schema, char *record, const json_t *json)
{
    for (const struct field *field = schema->fields; field && field->key; field++) {
        json_t *value = schema->shape == SHAPE_OBJECT
                            ? json_object_get(json, field->key)
                            : json_array_get(json, (size_t)(field - schema->fields));

        if (field->is_list)
            decode_list(field, (GArray **)(record + field->offset), value);
        else
            decode_item(field, record + field->offset, value);
    }
}

/* NOLINTEND(misc-no-recursion) */

static struct value decode_value(const json_t *row, const char *key)
{
    const json_t *json = json_object_get(row, key);
    const json_t *bound = json_object_get(row, text_printf("%s_lower_bound", key));
    struct interval interval = {NAN, NAN};

    if (json_is_boolean(json))
        return value_of_flag(json_is_true(json));
    if (!json_is_number(json))
        return value_of_text(text_intern(json_string_value(json)));

    struct value value = value_of_number(json_number_value(json));
    decode_record(&interval_schema, (char *)&interval,
                  json_object_get(row, text_printf("%s_ci", key)));
    value.margin = interval_margin(interval, value.number);
    value.lower_bound = json_is_true(bound);
    return value;
}

static void decode_rows(struct listing *listing, const json_t *rows)
{
    json_auto_t *nested = json_object(); /* "ci" is null in some rows, and an object in others */
    json_t *row, *value;
    const char *key;
    size_t i;

    json_array_foreach (rows, i, row) {
        json_object_foreach (row, key, value) {
            if (json_is_object(value) || json_is_array(value))
                json_object_set(nested, key, value);
        }
    }
    json_array_foreach (rows, i, row) {
        listing_add_row(listing);
        json_object_foreach (row, key, value) {
            if (!json_object_get(nested, key))
                listing_set(listing, key, decode_value(row, key));
        }
    }
}

static void decode_listing(struct result *result, const json_t *document, const json_t *layout)
{
    struct listing listing = {.name = "results"};

    decode_record(&listing_schema, (char *)&listing, layout);
    decode_rows(&listing, json_object_get(document, listing.name));
    LIST_FOR_EACH (column, listing.columns) {
        column->key = column->key ? column->key : "";
        column->title = column->title ? column->title : column->key;
        column->place = listing_place(&listing, column->key);
    }
    list_add(result->listings, listing);
}

void decode_listings(struct result *result, const json_t *document)
{
    const json_t *tables = json_object_get(document, "tables");

    for (size_t i = 0; i < json_array_size(tables); i++)
        decode_listing(result, document, json_array_get(tables, i));
    if (!result_listing(result, "results"))
        decode_listing(result, document, NULL);
}
