/* Walks a struct by its table of fields. */
#include "schema.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): as deep as the structs nest */

const struct schema interval_schema = {
    sizeof(struct interval), FIELDS(FIELD(interval, low), FIELD(interval, high)), SHAPE_ARRAY};

struct value value_of_text(const char *text)
{
    return (struct value){.type = text ? VALUE_TEXT : VALUE_NULL, .text = text, .number = NAN};
}

struct value value_of_number(double number)
{
    return (struct value){.type = isfinite(number) ? VALUE_NUMBER : VALUE_NULL, .number = number};
}

struct value value_of_flag(bool flag)
{
    return (struct value){.type = VALUE_FLAG, .number = flag};
}

double interval_margin(struct interval interval, double estimate)
{
    const double below = fabs(estimate - interval.low), above = fabs(interval.high - estimate);

    return isnan(below + above) ? 0 : fmax(below, above);
}

bool field_is_scalar(const struct field *field)
{
    return !field->is_list && field->type != FIELD_RECORD;
}

size_t field_item_size(const struct field *field)
{
    static const size_t sizes[] = {sizeof(const char *), sizeof(double), sizeof(bool),
                                   sizeof(unsigned int), sizeof(struct value)};

    return field->type == FIELD_RECORD ? field->schema->size : sizes[field->type];
}

struct value field_value(const struct field *field, const void *item)
{
    if (field->optional && !field->is_list && field_is_blank(field, item))
        return (struct value){.type = VALUE_ABSENT};
    if (field->type == FIELD_VALUE)
        return *(const struct value *)item;
    if (field->type == FIELD_NUMBER)
        return value_of_number(*(const double *)item);
    if (field->type == FIELD_FLAG)
        return value_of_flag(*(const bool *)item);
    return value_of_text(field->type == FIELD_TEXT ? *(const char *const *)item
                                                   : field->names[*(const unsigned int *)item]);
}

bool field_is_blank(const struct field *field, const void *item)
{
    switch (field->type) {
    case FIELD_TEXT:
        return !*(const char *const *)item;
    case FIELD_NUMBER:
        return isnan(*(const double *)item);
    case FIELD_FLAG:
        return !*(const bool *)item;
    case FIELD_CHOICE:
        return !field->names[*(const unsigned int *)item];
    case FIELD_VALUE:
        return ((const struct value *)item)->type <= VALUE_NULL;
    case FIELD_RECORD:
        break;
    }
    for (const struct field *inner = field->schema->fields; inner->key; inner++) {
        const void *member = (const char *)item + inner->offset;

        if (inner->is_list ? array_count(*(GArray *const *)member) : !field_is_blank(inner, member))
            return false;
    }
    return true;
}

void schema_clear(const struct schema *schema, void *record)
{
    memset(record, 0, schema->size);
    for (const struct field *field = schema->fields; field->key; field++) {
        void *member = (char *)record + field->offset;

        if (field->type == FIELD_NUMBER && !field->is_list)
            *(double *)member = NAN;
        else if (field->type == FIELD_RECORD && !field->is_list)
            schema_clear(field->schema, member);
    }
}

void schema_free(const struct schema *schema, void *record)
{
    for (const struct field *field = schema->fields; field->key; field++) {
        void *member = (char *)record + field->offset;

        if (field->is_list)
            records_free((struct records){field->schema, g_steal_pointer((GArray **)member)});
        else if (field->type == FIELD_RECORD)
            schema_free(field->schema, member);
    }
}

void records_free(struct records records)
{
    for (size_t i = 0; records.schema && i < array_count(records.array); i++)
        schema_free(records.schema, records.array->data + i * records.schema->size);
    array_free(&records.array);
}

/* NOLINTEND(misc-no-recursion) */
