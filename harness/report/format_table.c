/* Plain text for a terminal. */
#include "format.h"

#include "chart.h"
#include "terminal_table.h"

#include <string.h>

static const struct paragraph_style {
    const char *prefix, *colour;
} styles[] = {
    [BLOCK_TITLE] = {"", STYLE_BOLD},   [BLOCK_SECTION] = {"", STYLE_BOLD},
    [BLOCK_HEADING] = {"", STYLE_BOLD}, [BLOCK_SOURCE] = {"", NULL},
    [BLOCK_FINDING] = {"", STYLE_BOLD}, [BLOCK_TEXT] = {"", NULL},
    [BLOCK_ITEM] = {"- ", NULL},        [BLOCK_WARNING] = {"Warning: ", STYLE_YELLOW},
};

static void write_paragraph(const struct rendering *rendering, enum block_kind kind,
                            const char *text)
{
    const struct paragraph_style *style = &styles[kind];
    const bool coloured = rendering->colour && style->colour;
    const size_t indent = strlen(style->prefix);
    g_auto(GStrv) lines = g_strsplit(text_wrap(text, TERMINAL_WIDTH - indent), "\n", -1);

    for (char **line = lines; *line; line++)
        g_string_append_printf(rendering->out, "%s%*s%s%s\n", coloured ? style->colour : "",
                               (int)indent, line == lines ? style->prefix : "", *line,
                               coloured ? STYLE_PLAIN : "");
}

static bool follows_closely(enum block_kind previous, enum block_kind kind)
{
    if (kind == BLOCK_ITEM || kind == BLOCK_COMMAND)
        return previous != BLOCK_TABLE && previous != BLOCK_CHART;
    return previous == BLOCK_HEADING ||
           (kind == BLOCK_SOURCE &&
            (previous == BLOCK_TITLE || previous == BLOCK_SECTION || previous == BLOCK_SOURCE));
}

/* Returns false if gnuplot failed, which is said once and not tried again. */
static bool write_chart(const struct rendering *rendering, const struct chart *chart)
{
    g_autoptr(GString) drawing = g_string_new("");
    struct rdpmc_error error;

    if (chart_draw(drawing, chart, CHART_AS_TEXT, &error)) {
        write_paragraph(rendering, BLOCK_TEXT, chart_failure(&error));
        return false;
    }
    write_paragraph(rendering, BLOCK_HEADING, chart_caption(chart));
    g_string_append(rendering->out, drawing->str);
    return true;
}

static int write_page(const struct rendering *rendering, struct rdpmc_error *error)
{
    enum block_kind previous = BLOCK_HEADING;
    GString *out = rendering->out;
    bool charts_work = true;

    (void)error;
    LIST_FOR_EACH (block, rendering->page->blocks) {
        if (block_is_empty(block) ||
            (block->chart && !(charts_work && chart_suits_text(block->chart))))
            continue;
        if (!follows_closely(previous, block->kind))
            g_string_append_c(out, '\n');
        previous = block->kind;
        if (block->kind == BLOCK_SECTION)
            g_string_append_printf(out, "%s\n", terminal_rule('=', TERMINAL_WIDTH));

        if (block->chart) {
            charts_work = write_chart(rendering, block->chart);
        } else if (block->table) {
            write_paragraph(rendering, BLOCK_HEADING, block->table->title);
            terminal_table_write(out, block->table, rendering->colour);
        } else if (block->kind == BLOCK_COMMAND) {
            g_string_append_printf(out, "  %s\n", block->text);
        } else {
            write_paragraph(rendering, block->kind, block->text);
        }
    }
    return 0;
}

FORMAT(.name = "table", .alias = "txt", .write = write_page, .draws_page = true);
