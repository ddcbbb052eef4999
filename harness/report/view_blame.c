/* The report of `blame`: whose instructions and cache lines a method's empty window holds. */
#include "view.h"

#include <string.h>

#define MOST_BARS 15
#define NEGLIGIBLE 4

static double total_instructions(blame_rows rows)
{
    double total = list_count(rows) ? 0 : NAN;

    LIST_FOR_EACH (row, rows)
        total += row->instructions;
    return total;
}

static const char *share(double instructions, double total)
{
    const double percent = 100 * instructions / total;

    return isfinite(percent) ? text_printf("%.1f%%", percent) : "";
}

static const char *file_name(const char *path)
{
    return path ? basename(path) : "";
}

/* "libc" for libc.so.6 */
static const char *short_library(const struct blame_row *row)
{
    const char *library = file_name(row->object), *suffix = strstr(library, ".so");

    return suffix ? text_printf("%.*s", (int)(suffix - library), library) : library;
}

/* Code without a name, which is called "(no symbol)", is known only by its library. */
static const char *function_of(const struct blame_row *row)
{
    return *row->function == '(' ? text_join(short_library(row), " ", row->function)
                                 : row->function;
}

static void draw_finding(struct page *page, const struct result *result, double total)
{
    const struct blame_row *largest = NULL;

    LIST_FOR_EACH (row, result->functions) {
        if (!largest || row->instructions > largest->instructions)
            largest = row;
    }
    if (!largest || isnan(total)) {
        page_add(page, BLOCK_FINDING, "No instruction was attributed to a function.");
        return;
    }
    page_add(page, BLOCK_FINDING,
             "An empty window runs %s instructions%s. The largest share, %s, is in %s.",
             text_number(total),
             isnan(result->lines)
                 ? ""
                 : text_printf(" and touches %s data line%s", text_number(result->lines),
                               result->lines == 1 ? "" : "s"),
             share(largest->instructions, total), function_of(largest));
}

static void draw_chart(struct page *page, blame_rows rows, const char *title, bool of_lines)
{
    const size_t count = list_count(rows);
    struct chart *chart = page_add_chart(
        page, CHART_STACKED_BARS,
        count > MOST_BARS ? text_printf("%s (the first %d of %zu)", title, MOST_BARS, count)
                          : title,
        of_lines ? "lines" : "instructions", NULL);

    chart_add_series(chart, "");
    for (size_t i = 0; i < MIN(count, MOST_BARS); i++) {
        const struct blame_row *row = &list_items(rows)[i];

        chart_add_category(chart, function_of(row));
        chart_add_point(chart, (double)i, of_lines ? row->lines : row->instructions, false);
    }
}

static struct table *add_table(struct page *page, const char *owner)
{
    struct table *table = page_add_table(page, text_after("By ", owner));

    table_add_column(table, COLUMN_TEXT, owner);
    table_add_column(table, COLUMN_NUMBER, "instructions");
    table_add_column(table, COLUMN_NUMBER, "share");
    table_add_column(table, COLUMN_NUMBER, "lines");
    return table;
}

static void add_cost(struct table *table, const char *name, double instructions, double lines,
                     double total)
{
    table_add_text(table, name);
    table_add_number(table, instructions, "");
    table_add_text(table, share(instructions, total));
    table_add_number(table, lines, "");
}

static void draw_tables(struct page *page, const struct result *result, double total)
{
    struct table *table = add_table(page, "library");

    LIST_FOR_EACH (row, result->objects)
        add_cost(table, file_name(row->object), row->instructions, row->lines, total);
    if (list_count(result->objects))
        add_cost(table, "total", total_instructions(result->objects), result->lines, total);

    table = add_table(page, "function");
    table_add_column(table, COLUMN_TEXT, "library, source");
    LIST_FOR_EACH (row, result->functions) {
        add_cost(table, row->function, row->instructions, row->lines, total);
        table_add_text(table, text_join(short_library(row), ", ", file_name(row->source)));
    }
    add_cost(table, "total", total, result->lines, total);
    table_add_text(table, "");
}

static void draw(struct page *page, const struct result *result)
{
    const double total = total_instructions(result->functions);

    draw_finding(page, result, total);
    draw_chart(page, result->functions, "Instructions by function", false);
    draw_chart(page, result->functions, "Data lines by function", true);
    draw_tables(page, result, total);
    page_add(page, BLOCK_ITEM,
             "lines: the distinct cache lines of data touched. Functions share lines, so the total "
             "can be less than the sum.");
    if (!isnan(result->m0))
        page_add(page, BLOCK_ITEM, "The method itself counted %s instructions in this window (m0).",
                 text_number(result->m0));
}

static void add_figure(figure_list *figures, const char *topic, const struct blame_row *row,
                       double number)
{
    list_add(*figures, {row->function ? FIGURE_DETAIL : FIGURE_HEADLINE, topic,
                        text_join(row->function, " in ", file_name(row->object)),
                        value_of_number(number), .negligible = NEGLIGIBLE});
}

static void list_figures(figure_list *figures, const struct result *result)
{
    LIST_FOR_EACH (row, result->objects)
        add_figure(figures, "Instructions by library", row, row->instructions);
    LIST_FOR_EACH (row, result->objects)
        add_figure(figures, "Data lines by library", row, row->lines);
    LIST_FOR_EACH (row, result->functions)
        add_figure(figures, "instructions", row, row->instructions);
}

const struct view blame_view = {"What runs inside an empty window of", .draw = draw, list_figures};
