/* Reads a result document. */
#include "document.h"

#include <math.h>
#include <string.h>

#include "machine/hypervisor.h"
#include "text.h"

const char *field_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

double field_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool field_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_true(value);
}

bool field_equals(const json_t *object, const char *key, const char *text)
{
    return strcmp(field_text(object, key), text) == 0;
}

static const char *scalar_text(struct arena *arena, const json_t *value)
{
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_number(value))
        return text_number(arena, json_number_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    return "";
}

const char *value_text(struct arena *arena, const json_t *value)
{
    const char *list = scalar_text(arena, value);

    for (size_t i = 0; i < json_array_size(value); i++)
        list = arena_join(arena, list, ", ", scalar_text(arena, json_array_get(value, i)));
    return list;
}

double interval_margin(const json_t *interval, double estimate)
{
    const json_t *low = json_array_get(interval, 0), *high = json_array_get(interval, 1);

    if (!json_is_number(low) || !json_is_number(high) || isnan(estimate))
        return 0;
    return fmax(fabs(estimate - json_number_value(low)), fabs(json_number_value(high) - estimate));
}

double row_number(const json_t *row, const char *key)
{
    return field_equals(row, "status", "unavailable") ? NAN : field_number(row, key);
}

const char *document_command(const json_t *document)
{
    const char *command = field_text(document, "command");
    const json_t *first = json_array_get(json_object_get(document, "results"), 0);

    if (*command)
        return command;
    if (json_object_get(first, "call"))
        return "timing";
    return json_object_get(first, "function") ? "blame" : "run";
}

bool source_is_known(const char *source)
{
    return !strcmp(source, "hardware") || !strcmp(source, "virtual") || !strcmp(source, "clock");
}

const char *document_source(const json_t *document, const json_t *row)
{
    const char *own = field_text(row, "source");

    return source_is_known(own) ? own : field_text(document, "source");
}

bool document_is_simulated(const json_t *document, const json_t *row)
{
    const char *source = document_source(document, row);

    if (strcmp(source, "virtual") == 0)
        return true;
    if (json_object_get(row, "simulated"))
        return field_flag(row, "simulated");

    /* "hardware" is simulated too when the whole program ran on the virtual PMU. */
    return field_flag(document, "simulated") &&
           (strcmp(source, "clock") != 0 || field_equals(document, "source", "clock"));
}

/* A file without the field still names its hypervisor. */
bool document_is_emulated(const json_t *document, const json_t *row)
{
    return !document_is_simulated(document, row) &&
           (field_flag(row, "emulated") || field_flag(document, "emulated") ||
            field_equals(json_object_get(document, "host"), "hypervisor", EMULATOR_SIGNATURE));
}

bool row_is_bounded(const json_t *row, const char *key)
{
    /* Not those by two-copies, in which that share cancels. */
    static const char *const keys[] = {
        "m0",  "m1",    "m2",  "overhead", "pollution",     "error_raw", "error_empty",
        "raw", "empty", "hit", "miss",     "error_percent", "count"};
    char own_flag[64];

    for (size_t i = 0; field_flag(row, "lower_bound") && i < sizeof keys / sizeof *keys; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    snprintf(own_flag, sizeof own_flag, "%s_lower_bound", key);
    return field_flag(row, own_flag);
}
