/* Values for a result document, and reading them back. */
#include "json_value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *number_value(double number)
{
    if (!isfinite(number))
        return json_null();
    return number == trunc(number) && fabs(number) < 0x1p62 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *text_value(const char *text)
{
    if (!text || !*text)
        return json_null();

    json_t *value = json_string(text);
    char *ascii = value ? NULL : strdup(text);
    if (!ascii)
        return value;
    for (char *at = ascii; *at; at++) {
        if (*at & 0x80)
            *at = '?';
    }
    value = json_string(ascii);
    free(ascii);
    return value;
}

double number_field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *text_field(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

bool row_is_ok(const json_t *row)
{
    return !strcmp(text_field(row, "status"), "ok");
}

static bool matches(const json_t *row, const char *key, const char *wanted)
{
    return !wanted || !strcmp(text_field(row, key), wanted);
}

json_t *row_find(const json_t *rows, const char *method, const char *kernel, const char *event)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        if (matches(row, "method", method) && matches(row, "kernel", kernel) &&
            matches(row, "event", event))
            return row;
    }
    return NULL;
}

bool row_is_lower_bound(const json_t *row)
{
    return json_is_true(json_object_get(row, "lower_bound"));
}
