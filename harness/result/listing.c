/* Rows that a result saves together with their layout. */
#include "listing.h"

static const char *const kind_names[] = {NULL, "text", "number", "command", NULL};

/* clang-format off */
static const struct schema column_schema = SCHEMA(listing_column,
    FIELD(listing_column, key),
    FIELD(listing_column, title),
    FIELD(listing_column, kind, .names = kind_names),
    FIELD(listing_column, bounded, .optional = true));

static const struct schema section_schema = SCHEMA(section,
    FIELD(section, title),
    FIELD_AS("source", section, origin.source, .names = source_names),
    FIELD_AS("simulated", section, origin.simulated),
    FIELD_AS("emulated", section, origin.emulated));

const struct schema listing_schema = SCHEMA(listing,
    FIELD(listing, title),
    FIELD_AS("rows", listing, name),
    LIST_FIELD(listing, columns, .schema = &column_schema),
    FIELD(listing, bars, .optional = true),
    FIELD(listing, commands, .optional = true),
    FIELD(listing, section, .schema = &section_schema, .optional = true));
/* clang-format on */

size_t listing_place(struct listing *listing, const char *key)
{
    LIST_FOR_EACH (known, listing->keys) {
        if (text_equal(*known, key))
            return (size_t)(known - list_items(listing->keys));
    }
    list_add(listing->keys, text_intern(key));
    return list_count(listing->keys) - 1;
}

void listing_add_column(struct listing *listing, const char *key, const char *title,
                        enum column_kind kind)
{
    list_add(listing->columns, {key, title, kind, .place = listing_place(listing, key)});
}

void listing_add_row(struct listing *listing)
{
    list_add(listing->rows, {.source = SOURCE_UNSET});
}

void listing_set(struct listing *listing, const char *key, struct value value)
{
    struct listing_row *row = &list_items(listing->rows)[list_count(listing->rows) - 1];

    if (value.type == VALUE_ABSENT)
        return;

    const size_t place = listing_place(listing, key);
    while (list_count(row->values) <= place)
        list_add(row->values, {.type = VALUE_ABSENT});
    list_items(row->values)[place] = value;

    if (text_equal(key, "reason"))
        row->reason = value.text;
    if (text_equal(key, "lower_bound"))
        row->lower_bound = value.number == 1;
    for (enum source source = SOURCE_HARDWARE; text_equal(key, "source") && source_names[source];
         source++) {
        if (text_equal(value.text, source_names[source]))
            row->source = source;
    }
}

struct listing listing_of_records(const char *title, const char *name, struct records records,
                                  const struct schema *shown)
{
    struct listing listing = {.title = title, .name = name, .typed = records};

    g_assert(!records.array || g_array_get_element_size(records.array) == records.schema->size);
    for (size_t i = 0; i < array_count(records.array); i++) {
        const char *record = records.array->data + i * records.schema->size;

        listing_add_row(&listing);
        for (const struct field *field = records.schema->fields; field->key; field++) {
            if (field_is_scalar(field))
                listing_set(&listing, field->key, field_value(field, record + field->offset));
        }
    }
    for (const struct field *field = shown ? shown->fields : NULL; field && field->key; field++) {
        const enum column_kind kind = field->type == FIELD_NUMBER ? COLUMN_NUMBER : COLUMN_TEXT;

        if (field->title)
            list_add(listing.columns,
                     {field->key, field->title, field->is_command ? COLUMN_COMMAND : kind,
                      field->bounded, listing_place(&listing, field->key)});
    }
    return listing;
}

struct value listing_value_at(const struct listing_row *row, size_t place)
{
    return place < list_count(row->values) ? list_items(row->values)[place]
                                           : (struct value){.type = VALUE_ABSENT};
}

struct value listing_value(const struct listing_row *row, const struct listing_column *column)
{
    struct value value = listing_value_at(row, column->place);

    value.lower_bound |= column->bounded && row->lower_bound;
    return value;
}

void listing_free(struct listing *listing)
{
    LIST_FOR_EACH (row, listing->rows)
        list_free(row->values);
    list_free(listing->rows);
    list_free(listing->keys);
    list_free(listing->columns);
    records_free(listing->typed);
}
