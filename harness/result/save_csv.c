/* From results to CSV (RFC 4180): each row's origin, and then its scalar fields. */
#include "result.h"

#include <string.h>

static void write_text(GString *out, const char *raw)
{
    const char *text = text_printable(raw, "\t\r\n");
    const bool quoted = strpbrk(text, ",;\"\t\r\n");
    const char first = text[strspn(text, " \n")];

    g_string_append(out, quoted ? "\"" : "");
    /* A spreadsheet would run the cell as a formula, quoted or not. */
    if (first && strchr("=+-@\t\r", first))
        g_string_append_c(out, '\'');
    for (const char *at = text; *at; at++)
        g_string_append_len(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    g_string_append(out, quoted ? "\"" : "");
}

static void write_value(GString *out, struct value value)
{
    if (value.type == VALUE_TEXT)
        write_text(out, value.text);
    else if (value.type == VALUE_NUMBER && number_is_whole(value.number))
        g_string_append_printf(out, "%" G_GINT64_FORMAT, (gint64)value.number);
    else if (value.type == VALUE_NUMBER)
        g_string_append_printf(out, "%.15g", value.number);
    else if (value.type == VALUE_FLAG)
        g_string_append(out, value.number != 0 ? "true" : "false");
}

/* Typed rows get a listing of their own, which the caller frees. */
static struct listing list_typed_rows(const struct result *result)
{
    const struct records records = result_records(result);
    struct listing listing = {0};

    for (size_t i = 0; i < array_count(records.array); i++) {
        const char *record = records.array->data + i * records.schema->size;

        listing_add_row(&listing);
        for (size_t n = 0; records.schema->fields[n].key; n++) {
            const struct field *field = &records.schema->fields[n];

            /* In blame's rows, "source" is a place in the code. That column's name is taken. */
            if (field_is_scalar(field) && (!result->path || result->saved_fields >> n & 1))
                listing_set(&listing, strcmp(field->key, "source") ? field->key : "source_line",
                            field_value(field, record + field->offset));
        }
    }
    return listing;
}

/* Appends a result's rows to `all`. A row's own fields win, but not over the file's name. */
static void add_rows(struct listing *all, const struct result *result, bool joined)
{
    struct listing typed = list_typed_rows(result);
    const struct listing *saved = result_listing(result, "results"), *own = saved ? saved : &typed;

    LIST_FOR_EACH (row, own->rows) {
        const struct origin origin = result_origin(result, row->source);

        listing_add_row(all);
        listing_set(all, "source", value_of_text(source_names[origin.source]));
        listing_set(all, "simulated", value_of_flag(origin.simulated));
        listing_set(all, "host", value_of_text(result->host.name));
        for (size_t place = 0; place < list_count(own->keys); place++)
            listing_set(all, list_items(own->keys)[place], listing_value_at(row, place));
        if (result->origin.source)
            listing_set(all, "emulated", value_of_flag(origin.emulated));
        if (joined) {
            listing_set(all, "rank", value_of_number(result->host.rank));
            listing_set(all, "file", value_of_text(result->path));
        }
    }
    listing_free(&typed);
}

static void write_rows(GString *out, struct listing *all)
{
    LIST_FOR_EACH (row, all->rows) {
        for (size_t place = 0; out && place < list_count(all->keys); place++) {
            write_value(out, listing_value_at(row, place));
            g_string_append_c(out, place + 1 < list_count(all->keys) ? ',' : '\n');
        }
        list_free(row->values);
    }
    list_free(all->rows);
}

void result_save_csv(GString *out, struct result *const *results, size_t count)
{
    static const char *const leading[] = {"source", "simulated", "host", "rank", "file"};
    struct listing all = {0};

    for (size_t i = 0; i < (count > 1 ? 5 : 3); i++)
        listing_place(&all, leading[i]);

    /* The first round only finds the columns. One result's rows are held at a time. */
    for (size_t i = 0; i < count; i++) {
        add_rows(&all, results[i], count > 1);
        write_rows(NULL, &all);
    }
    for (size_t place = 0; place < list_count(all.keys); place++) {
        write_text(out, list_items(all.keys)[place]);
        g_string_append_c(out, place + 1 < list_count(all.keys) ? ',' : '\n');
    }
    for (size_t i = 0; i < count; i++) {
        add_rows(&all, results[i], count > 1);
        write_rows(out, &all);
    }
    listing_free(&all);
}
