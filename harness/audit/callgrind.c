/* The format has no place for a datum or a region, so each function is named with both. Nor has it
 * negative counts, so pollution below 0 gets a column of its own. */
#include "callgrind.h"

enum cost_kind {
    COST_TRUE,
    COST_POLLUTION,
    COST_SPARED,
    COST_KINDS
};

struct cost_column {
    const char *event;
    enum cost_kind kind;
    double total;
};

typedef LIST(struct cost_column) cost_columns;

static double cost_of(const struct miss_row *row, const struct cost_column *column)
{
    const double costs[COST_KINDS] = {row->total_true, row->total_pollution, -row->total_pollution};

    return text_equal(row->event, column->event) ? fmax(costs[column->kind], 0) : 0;
}

static cost_columns columns_of(miss_rows rows)
{
    text_list events LIST_AUTO = {0};
    cost_columns columns = {0};

    LIST_FOR_EACH (row, rows) {
        if (!text_list_has(events, row->event))
            list_add(events, row->event);
    }
    LIST_FOR_EACH (event, events) {
        for (enum cost_kind kind = 0; kind < COST_KINDS; kind++) {
            struct cost_column column = {*event, kind, 0};

            LIST_FOR_EACH (row, rows)
                column.total += cost_of(row, &column);
            if (kind == COST_TRUE || column.total)
                list_add(columns, column);
        }
    }
    return columns;
}

static void write_head(GString *out, cost_columns columns, char *const *command)
{
    static const char *const endings[COST_KINDS] = {"true", "pollution", "spared"};

    g_string_append(out, "# callgrind format\nversion: 1\ncreator: pmc-compare audit\ncmd:");
    for (; *command; command++)
        g_string_append_printf(out, " %s", text_printable(*command, ""));
    g_string_append(out, "\ndesc: Source: simulated on the virtual PMU\npositions: line\nevents:");
    LIST_FOR_EACH (column, columns) {
        g_autofree char *name = g_strdup(column->event);

        g_string_append_printf(out, " %s_%s",
                               g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_'),
                               endings[column->kind]);
    }
    g_string_append(out, list_count(columns) ? "\nsummary:" : " no_misses\nsummary: 0");
    LIST_FOR_EACH (column, columns)
        g_string_append_printf(out, " %.0f", column->total);
    g_string_append_c(out, '\n');
}

/* Each name gets a number, which also keeps one that starts with "(1)" from being taken for that.
 */
static void write_name(GString *out, GHashTable *numbers, const char *key, const char *name)
{
    const char *printable = text_is_empty(name) ? "???" : text_printable(name, "");
    const char *keyed = text_printf("%s=%s", key, printable);
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, keyed));
    const guint number = known ? known : g_hash_table_size(numbers) + 1;

    g_hash_table_insert(numbers, (char *)keyed, GUINT_TO_POINTER(number));
    g_string_append_printf(out, "%s=(%u)%s\n", key, number,
                           text_after(" ", known ? "" : printable));
}

void callgrind_write(GString *out, miss_rows rows, char *const *command)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    cost_columns columns LIST_AUTO = columns_of(rows);

    write_head(out, columns, command);
    LIST_FOR_EACH (row, rows) {
        write_name(out, numbers, "ob", row->object);
        write_name(out, numbers, "fl", row->file);
        write_name(out, numbers, "fn",
                   text_printf("%s: %s, in %s", row->function ? row->function : "???", row->name,
                               row->region));
        g_string_append_printf(out, "%.0f", fmax(row->line, 0));
        LIST_FOR_EACH (column, columns)
            g_string_append_printf(out, " %.0f", fabs(cost_of(row, column)));
        g_string_append_c(out, '\n');
    }
}
