/* One self-contained HTML page, with its charts inline and no script; or the first chart alone. */
#include <errno.h>

#include "chart.h"
#include "format.h"
#include "text.h"

static const char head[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<head>\n"
    "<meta charset=\"utf-8\"/>\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
    "<meta http-equiv=\"Content-Security-Policy\"\n"
    "      content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
    "<style>\n"
    "body { max-width: 62rem; margin: 0 auto; padding: 1rem 1rem 3rem; color: #1c2430;\n"
    "       background: #fff; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.6rem; line-height: 1.25; margin: 1rem 0 .75rem }\n"
    "h2 { font-size: 1.3rem; margin: 3rem 0 .75rem; padding-top: 1rem; border-top: 3px solid }\n"
    "h3 { font-size: 1.05rem; margin: 2rem 0 .5rem }\n"
    ".source { margin: .2rem 0; color: #4a5565; font-size: .9rem }\n"
    ".finding, .warning { padding: .75rem 1rem; border-left: 4px solid #0072b2 }\n"
    ".finding { background: #eef6fb; font-size: 1.1rem }\n"
    ".warning { background: #fff7e6; border-color: #e69f00 }\n"
    ".scroll, pre { overflow-x: auto }\n"
    ".scroll { margin-bottom: 1rem }\n"
    "figure { margin: 1.5rem 0 }\n"
    "figure svg { display: block; width: 100%; max-width: 50rem; height: auto }\n"
    "table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25rem .6rem; text-align: left; vertical-align: top;\n"
    "         border-bottom: 1px solid #e2e6ec }\n"
    "thead th { vertical-align: bottom; border-color: #7b8696 }\n"
    "th[colspan] { text-align: center; border-color: #e2e6ec }\n"
    ".group { border-left: 1px solid #e2e6ec }\n"
    "tbody tr:hover { background: #f5f7fa }\n"
    ".number { text-align: right }\n"
    "td.number, td.short, td code { white-space: nowrap }\n"
    "td.long { min-width: 16rem; overflow-wrap: anywhere }\n"
    ".faint, small { color: #6b7585 }\n"
    "pre { padding: .5rem .75rem; background: #f5f7fa }\n"
    "ul { padding-left: 1.25rem; font-size: .9rem }\n"
    "@media (max-width: 36rem) {\n"
    "  body { padding: 0 .6rem 2rem; font-size: 15px }\n"
    "  h1 { font-size: 1.3rem }\n"
    "  .finding { font-size: 1rem }\n"
    "  table { font-size: .72rem }\n"
    "  th, td { padding: .2rem .25rem }\n"
    "}\n"
    "</style>\n";

/* Text up to this width stays on one line; the table scrolls instead. */
#define SHORT_CELL 32

static const struct {
    const char *open, *close;
} elements[] = {
    [BLOCK_TITLE] = {"<h1>", "</h1>"},
    [BLOCK_SECTION] = {"<h2>", "</h2>"},
    [BLOCK_HEADING] = {"<h3>", "</h3>"},
    [BLOCK_SOURCE] = {"<p class=\"source\">", "</p>"},
    [BLOCK_FINDING] = {"<p class=\"finding\">", "</p>"},
    [BLOCK_TEXT] = {"<p>", "</p>"},
    [BLOCK_WARNING] = {"<p class=\"warning\"><strong>Warning:</strong> ", "</p>"},
    [BLOCK_ITEM] = {"<li>", "</li>"},
    [BLOCK_COMMAND] = {"<pre>", "</pre>"},
};

static void write_between(FILE *stream, const char *open, const char *text, const char *close)
{
    fputs(open, stream);
    text_write_xml(stream, text);
    fputs(close, stream);
}

static void write_paragraph(FILE *stream, enum block_kind kind, const char *text)
{
    write_between(stream, elements[kind].open, text, elements[kind].close);
    fputc('\n', stream);
}

static const char *group_class(const struct table *table, size_t column)
{
    const bool starts =
        column > 0 && *table->columns[column].group && table_group_size(table, column - 1) == 1;

    return starts ? " group" : "";
}

static void write_header(FILE *stream, const struct table *table)
{
    fputs("<thead>", stream);
    if (table_has_groups(table)) {
        fputs("<tr>", stream);
        for (size_t i = 0; i < table->column_count; i += table_group_size(table, i)) {
            fprintf(stream, "<th colspan=\"%zu\" class=\"%s\">", table_group_size(table, i),
                    group_class(table, i));
            write_between(stream, "", table->columns[i].group, "</th>");
        }
        fputs("</tr>\n", stream);
    }
    fputs("<tr>", stream);
    for (size_t i = 0; i < table->column_count; i++) {
        fprintf(stream, "<th scope=\"col\" class=\"%s%s\">",
                table->columns[i].kind == COLUMN_NUMBER ? "number" : "", group_class(table, i));
        write_between(stream, "", table->columns[i].title, "</th>");
    }
    fputs("</tr></thead>\n", stream);
}

static void write_cell(FILE *stream, const struct table *table, size_t row, size_t column)
{
    const struct cell *cell = table_cell(table, row, column);
    const enum column_kind kind = table->columns[column].kind;
    const char *length = text_width(cell->text) <= SHORT_CELL ? "short" : "long";

    fprintf(stream, "<td class=\"%s%s%s\">", kind == COLUMN_NUMBER ? "number" : length,
            cell->faint ? " faint" : "", group_class(table, column));
    if (kind == COLUMN_COMMAND && *cell->text)
        write_between(stream, "<code>", cell->text, "</code>");
    else
        text_write_xml(stream, cell->text);
    if (*cell->mark)
        write_between(stream, "<small>", cell->mark, "</small>");
    fputs("</td>", stream);
}

static void write_table(FILE *stream, const struct table *table)
{
    if (table_row_count(table) == 0)
        return;
    if (*table->title)
        write_paragraph(stream, BLOCK_HEADING, table->title);
    fputs("<div class=\"scroll\"><table>\n", stream);
    write_header(stream, table);
    fputs("<tbody>\n", stream);
    for (size_t row = 0; row < table_row_count(table); row++) {
        fputs("<tr>", stream);
        for (size_t column = 0; column < table->column_count; column++)
            write_cell(stream, table, row, column);
        fputs("</tr>\n", stream);
    }
    fputs("</tbody></table></div>\n", stream);
}

/* Returns false if gnuplot failed, which is said once and not tried again. */
static bool write_chart(FILE *stream, const struct chart *chart)
{
    struct rdpmc_error error;
    const char *drawing = chart_draw(chart, CHART_AS_SVG, &error);

    if (!drawing) {
        write_between(stream, "<p class=\"source\">No charts: ", error.text, ".</p>\n");
        return false;
    }
    write_between(stream, "<figure role=\"img\" aria-label=\"", chart_caption(chart), "\">\n");
    fprintf(stream, "%s</figure>\n", drawing);
    return true;
}

int format_html(const struct rendering *rendering)
{
    const struct page *page = rendering->page;
    FILE *stream = rendering->stream;
    bool charts_work = true;

    fputs(head, stream);
    write_between(stream, "<title>", page->blocks[0].text, "</title>\n</head>\n<body>\n");
    for (size_t i = 0; i < page->block_count; i++) {
        const struct block *block = &page->blocks[i];
        const bool is_item = block->kind == BLOCK_ITEM;

        if (is_item && (i == 0 || block[-1].kind != BLOCK_ITEM))
            fputs("<ul>\n", stream);
        if (block->kind == BLOCK_TABLE)
            write_table(stream, block->table);
        else if (block->kind != BLOCK_CHART)
            write_paragraph(stream, block->kind, block->text);
        else if (charts_work && !chart_is_empty(block->chart))
            charts_work = write_chart(stream, block->chart);
        if (is_item && (i + 1 == page->block_count || block[1].kind != BLOCK_ITEM))
            fputs("</ul>\n", stream);
    }
    fputs("</body>\n</html>\n", stream);
    return 0;
}

int format_svg(const struct rendering *rendering)
{
    const struct page *page = rendering->page;

    for (size_t i = 0; i < page->block_count; i++) {
        const struct block *block = &page->blocks[i];

        if (block->kind != BLOCK_CHART || chart_is_empty(block->chart))
            continue;

        const char *drawing = chart_draw(block->chart, CHART_AS_SVG, rendering->error);
        if (!drawing)
            return -EIO;
        fputs(drawing, rendering->stream);
        return 0;
    }
    return rdpmc_fail(rendering->error, -EINVAL,
                      "this result has no chart to write as SVG; use --format html or table");
}
