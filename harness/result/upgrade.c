/* Brings a file of version 1.0 up to today's, before it is decoded. */
#include "upgrade.h"

#include "machine/hypervisor.h"
#include "text/text.h"

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void add_command(json_t *document)
{
    const json_t *first = json_array_get(json_object_get(document, "results"), 0);

    if (text_is_empty(text_at(document, "command")))
        json_object_set_new(document, "command",
                            json_string(json_object_get(first, "call")       ? "timing"
                                        : json_object_get(first, "function") ? "blame"
                                                                             : "run"));
}

/* It had no "emulated", but named its hypervisor. */
static void add_emulated(json_t *document)
{
    if (text_equal(text_at(json_object_get(document, "host"), "hypervisor"), EMULATOR_SIGNATURE))
        json_object_set_new(document, "emulated", json_true());
}

/* It did not say which methods make system calls, so no figure can be marked as a lower bound. */
static void add_note_on_system_calls(json_t *document)
{
    const json_t *first = json_array_get(json_object_get(document, "results"), 0);

    if (!text_equal(text_at(document, "command"), "run") || !first ||
        !json_is_true(json_object_get(document, "simulated")) || json_object_get(first, "syscalls"))
        return;
    if (!json_is_array(json_object_get(document, "notes")))
        json_object_set_new(document, "notes", json_array());
    json_array_insert_new(
        json_object_get(document, "notes"), 0,
        json_string("A method that makes system calls looks cheaper here than it is."));
}

static const char *kind_of_column(const char *key, const json_t *rows, bool holds_commands)
{
    bool has_number = false, has_text = false, is_explained = false;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *value = json_object_get(row, key);

        has_number |= json_is_number(value);
        has_text |= json_is_string(value) || json_is_boolean(value);
        is_explained |= text_at(row, "reason") != NULL;
    }
    if (holds_commands || text_equal(key, "remedy") || (text_equal(key, "value") && has_text))
        return "command";
    return has_number || (is_explained && !has_text) ? "number" : "text";
}

/* It saved neither a column's kind nor whether it is bounded. */
static void add_kinds(const json_t *document, const json_t *table)
{
    static const char *const bounded[] = {"m1",  "overhead", "pollution",     "error_empty",
                                          "hit", "miss",     "error_percent", "count",
                                          NULL};
    const json_t *columns = json_object_get(table, "columns");
    const json_t *rows =
        json_object_get(document, text_at(table, "rows") ? text_at(table, "rows") : "results");

    for (size_t i = 0; i < json_array_size(columns); i++) {
        json_t *column = json_array_get(columns, i);
        const char *key = text_join(text_at(column, "key"), "", "");
        const bool holds_commands = i > 0 && json_is_true(json_object_get(table, "commands"));

        if (text_at(column, "kind"))
            continue;
        json_object_set_new(column, "kind", json_string(kind_of_column(key, rows, holds_commands)));
        json_object_set_new(column, "bounded", json_boolean(g_strv_contains(bounded, key)));
    }
}

void upgrade_document(json_t *document)
{
    const json_t *tables = json_object_get(document, "tables");

    add_command(document);
    add_emulated(document);
    add_emulated(json_object_get(document, "timing"));
    add_note_on_system_calls(document);
    for (size_t i = 0; i < json_array_size(tables); i++)
        add_kinds(document, json_array_get(tables, i));
}
