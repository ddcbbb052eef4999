/* GitHub-flavoured Markdown, for pasting into an issue or a wiki. */
#include "format.h"

#include "chart.h"

#include <string.h>

static const char *const prefixes[] = {
    [BLOCK_TITLE] = "# ",
    [BLOCK_SECTION] = "---\n\n## ",
    [BLOCK_HEADING] = "### ",
    [BLOCK_SOURCE] = "",
    [BLOCK_FINDING] = "> ",
    [BLOCK_TEXT] = "",
    [BLOCK_WARNING] = "**Warning:** ",
    [BLOCK_ITEM] = "- ",
};

static bool needs_backslash(const char *start, const char *at)
{
    /* An underscore inside a word is no emphasis, and event names are full of them. */
    if (*at == '_')
        return at == start || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    /* These would turn the text into a link. */
    if (strncmp(at, "://", 3) == 0 || (at - start >= 3 && strncmp(at - 3, "www.", 4) == 0))
        return true;
    return strchr("\\`*[]<>|&~#$@", *at);
}

static void write_text(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (needs_backslash(text, at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
}

/* Text at the start of a line could also begin a list, a rule or a code block. */
static void write_paragraph(GString *out, enum block_kind kind, const char *text)
{
    text += strspn(text, " ");

    const size_t digits = strspn(text, "0123456789");
    g_string_append_printf(out, "%s%.*s", prefixes[kind], (int)digits, text);
    text += digits;
    if (*text && strchr(digits ? ".)" : "-+=", *text))
        g_string_append_c(out, '\\');
    write_text(out, text);
    g_string_append_c(out, '\n');
}

/* More backticks than the text has in a row, so that it cannot close them. */
static void write_fence(GString *out, const char *text, size_t least)
{
    size_t length = least;

    for (; *text; text++)
        if (strspn(text, "`") >= length)
            length = strspn(text, "`") + 1;
    while (length-- > 0)
        g_string_append_c(out, '`');
}

static void write_code_block(GString *out, const char *text)
{
    write_fence(out, text, 3);
    g_string_append_printf(out, "\n%s%s", text, text[strlen(text) - 1] == '\n' ? "" : "\n");
    write_fence(out, text, 3);
    g_string_append_c(out, '\n');
}

static void write_code_cell(GString *out, const char *text)
{
    const char *padding = strchr(text, '`') ? " " : "";

    write_fence(out, text, 1);
    g_string_append(out, padding);
    for (const char *at = text; *at; at++)
        g_string_append_printf(out, "%s%c", *at == '|' ? "\\" : "", *at);
    g_string_append(out, padding);
    write_fence(out, text, 1);
}

static void write_table(GString *out, const struct table *table)
{
    if (*table->title) {
        write_paragraph(out, BLOCK_HEADING, table->title);
        g_string_append_c(out, '\n');
    }
    for (size_t i = 0; i < list_count(table->columns); i++) {
        g_string_append(out, "| ");
        write_text(out,
                   text_join(table_column(table, i)->group, " ", table_column(table, i)->title));
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
    for (size_t i = 0; i < list_count(table->columns); i++)
        g_string_append(out, table_column(table, i)->kind == COLUMN_NUMBER ? "|--:" : "|---");
    g_string_append(out, "|\n");

    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < list_count(table->columns); i++) {
            const struct cell *cell = table_cell(table, row, i);

            g_string_append(out, "| ");
            /* A backslash before a bar cannot be written in a code span inside a table. */
            if (table_column(table, i)->kind == COLUMN_COMMAND && *cell->text &&
                !strstr(cell->text, "\\|"))
                write_code_cell(out, cell->text);
            else
                write_text(out, cell->text);
            write_text(out, cell->mark);
            g_string_append_c(out, ' ');
        }
        g_string_append(out, "|\n");
    }
}

/* Markdown cannot hold a picture, and its tables say the same: a chart that fails is left out. */
static void write_chart(GString *out, const struct chart *chart)
{
    g_autoptr(GString) drawing = g_string_new("");
    struct rdpmc_error unused;

    if (!chart_suits_text(chart) || chart_draw(drawing, chart, CHART_AS_TEXT, &unused))
        return;
    g_string_append_c(out, '\n');
    write_paragraph(out, BLOCK_HEADING, chart_caption(chart));
    g_string_append_c(out, '\n');
    write_code_block(out, drawing->str);
}

static int write_page(const struct rendering *rendering, struct rdpmc_error *error)
{
    GString *out = rendering->out;

    (void)error;
    LIST_FOR_EACH (block, rendering->page->blocks) {
        if (block_is_empty(block))
            continue;
        if (out->len && !block->chart &&
            !(block->kind == BLOCK_ITEM && block[-1].kind == BLOCK_ITEM))
            g_string_append_c(out, '\n');
        if (block->chart)
            write_chart(out, block->chart);
        else if (block->table)
            write_table(out, block->table);
        else if (block->kind == BLOCK_COMMAND)
            write_code_block(out, block->text);
        else
            write_paragraph(out, block->kind, block->text);
    }
    return 0;
}

FORMAT(.name = "md", .alias = "markdown", .write = write_page, .draws_page = true);
