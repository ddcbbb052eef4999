/* Plain text for a terminal. */
#include <errno.h>
#include <string.h>

#include "chart.h"
#include "format.h"
#include "terminal_table.h"
#include "text.h"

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

    for (const char *prefix = style->prefix; *text; prefix = "") {
        const char *line = text;
        const size_t length = text_wrap(line, TERMINAL_WIDTH - indent, &text);

        fprintf(rendering->stream, "%s%*s%.*s%s\n", coloured ? style->colour : "", (int)indent,
                prefix, (int)length, line, coloured ? STYLE_PLAIN : "");
    }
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
    struct rdpmc_error error;
    const char *drawing = chart_draw(chart, CHART_AS_TEXT, &error);

    if (!drawing) {
        write_paragraph(rendering, BLOCK_TEXT,
                        arena_printf(chart->arena, "No charts: %s.", error.text));
        return false;
    }
    write_paragraph(rendering, BLOCK_HEADING, chart_caption(chart));
    fputs(drawing, rendering->stream);
    return true;
}

int format_table(const struct rendering *rendering)
{
    const struct page *page = rendering->page;
    FILE *stream = rendering->stream;
    enum block_kind previous = BLOCK_HEADING;
    bool charts_work = true;

    for (size_t i = 0; i < page->block_count; i++) {
        const struct block *block = &page->blocks[i];

        if (block->kind == BLOCK_CHART && !(charts_work && chart_suits_text(block->chart)))
            continue;
        if (block->kind == BLOCK_TABLE && table_row_count(block->table) == 0)
            continue;
        if (!follows_closely(previous, block->kind))
            fputc('\n', stream);
        previous = block->kind;

        if (block->kind == BLOCK_SECTION) {
            for (int column = 0; column < TERMINAL_WIDTH; column++)
                fputc('=', stream);
            fputc('\n', stream);
        }
        if (block->kind == BLOCK_CHART) {
            charts_work = write_chart(rendering, block->chart);
        } else if (block->kind == BLOCK_TABLE) {
            write_paragraph(rendering, BLOCK_HEADING, block->table->title);
            if (!terminal_table_write(stream, block->table, rendering->colour))
                return -ENOMEM;
        } else if (block->kind == BLOCK_COMMAND) {
            fprintf(stream, "  %s\n", block->text);
        } else {
            write_paragraph(rendering, block->kind, block->text);
        }
    }
    return 0;
}
