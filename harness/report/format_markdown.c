/* GitHub-flavoured Markdown, for pasting into an issue or a wiki. */
#include <ctype.h>
#include <string.h>

#include "chart.h"
#include "format.h"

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
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    /* These would turn the text into a link. */
    if (strncmp(at, "://", 3) == 0 || (at - start >= 3 && strncmp(at - 3, "www.", 4) == 0))
        return true;
    return strchr("\\`*[]<>|&~#$@", *at);
}

static void write_text(FILE *stream, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (needs_backslash(text, at))
            fputc('\\', stream);
        fputc(*at, stream);
    }
}

/* Text at the start of a line could also begin a list, a rule or a code block. */
static void write_paragraph(FILE *stream, enum block_kind kind, const char *text)
{
    text += strspn(text, " ");

    const size_t digits = strspn(text, "0123456789");
    fprintf(stream, "%s%.*s", prefixes[kind], (int)digits, text);
    text += digits;
    if (*text && strchr(digits ? ".)" : "-+=", *text))
        fputc('\\', stream);
    write_text(stream, text);
    fputc('\n', stream);
}

/* More backticks than the text has in a row, so that it cannot close them. */
static void write_fence(FILE *stream, const char *text, size_t least)
{
    size_t length = least;

    for (; *text; text++)
        if (strspn(text, "`") >= length)
            length = strspn(text, "`") + 1;
    while (length-- > 0)
        fputc('`', stream);
}

static void write_code_block(FILE *stream, const char *text)
{
    write_fence(stream, text, 3);
    fprintf(stream, "\n%s%s", text, text[strlen(text) - 1] == '\n' ? "" : "\n");
    write_fence(stream, text, 3);
    fputc('\n', stream);
}

static void write_code_cell(FILE *stream, const char *text)
{
    const char *padding = strchr(text, '`') ? " " : "";

    write_fence(stream, text, 1);
    fputs(padding, stream);
    for (const char *at = text; *at; at++)
        fprintf(stream, "%s%c", *at == '|' ? "\\" : "", *at);
    fputs(padding, stream);
    write_fence(stream, text, 1);
}

static void write_table(FILE *stream, const struct table *table)
{
    if (*table->title) {
        write_paragraph(stream, BLOCK_HEADING, table->title);
        fputc('\n', stream);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        fputs("| ", stream);
        write_text(stream,
                   arena_join(table->arena, table->columns[i].group, " ", table->columns[i].title));
        fputc(' ', stream);
    }
    fputs("|\n", stream);
    for (size_t i = 0; i < table->column_count; i++)
        fputs(table->columns[i].kind == COLUMN_NUMBER ? "|--:" : "|---", stream);
    fputs("|\n", stream);

    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct cell *cell = table_cell(table, row, i);

            fputs("| ", stream);
            /* A backslash before a bar cannot be written in a code span inside a table. */
            if (table->columns[i].kind == COLUMN_COMMAND && *cell->text &&
                !strstr(cell->text, "\\|"))
                write_code_cell(stream, cell->text);
            else
                write_text(stream, cell->text);
            write_text(stream, cell->mark);
            fputc(' ', stream);
        }
        fputs("|\n", stream);
    }
}

/* Markdown cannot hold a picture, and its tables say the same: a chart that fails is left out. */
static void write_chart(FILE *stream, const struct chart *chart)
{
    struct rdpmc_error unused;
    const char *drawing =
        chart_suits_text(chart) ? chart_draw(chart, CHART_AS_TEXT, &unused) : NULL;

    if (!drawing || !*drawing)
        return;
    fputc('\n', stream);
    write_paragraph(stream, BLOCK_HEADING, chart_caption(chart));
    fputc('\n', stream);
    write_code_block(stream, drawing);
}

int format_markdown(const struct rendering *rendering)
{
    const struct page *page = rendering->page;
    FILE *stream = rendering->stream;

    for (size_t i = 0; i < page->block_count; i++) {
        const struct block *block = &page->blocks[i];

        if (block->kind == BLOCK_CHART) {
            write_chart(stream, block->chart);
            continue;
        }
        if (block->kind == BLOCK_TABLE && table_row_count(block->table) == 0)
            continue;
        if (i > 0 && !(block->kind == BLOCK_ITEM && block[-1].kind == BLOCK_ITEM))
            fputc('\n', stream);
        if (block->kind == BLOCK_TABLE)
            write_table(stream, block->table);
        else if (block->kind == BLOCK_COMMAND)
            write_code_block(stream, block->text);
        else
            write_paragraph(stream, block->kind, block->text);
    }
    return 0;
}
