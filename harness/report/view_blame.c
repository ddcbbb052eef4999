/* The report of `blame`: whose instructions and cache lines a method's empty window holds. */
#include <math.h>
#include <string.h>

#include "document.h"
#include "text.h"
#include "view.h"

#define MOST_BARS 15

static double total_instructions(const json_t *rows)
{
    double total = 0;

    for (size_t i = 0; i < json_array_size(rows); i++)
        total += field_number(json_array_get(rows, i), "instructions");
    return json_array_size(rows) > 0 ? total : NAN;
}

static const json_t *largest(const json_t *rows)
{
    const json_t *found = json_array_get(rows, 0);
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (field_number(row, "instructions") > field_number(found, "instructions"))
            found = row;
    return found;
}

static const char *share(struct arena *arena, double instructions, double total)
{
    const double percent = 100 * instructions / total;

    return isfinite(percent) ? arena_printf(arena, "%.1f%%", percent) : "";
}

static const char *library_of(const json_t *row)
{
    return basename(field_text(row, "object"));
}

/* "libc" for libc.so.6 */
static const char *short_library(struct arena *arena, const json_t *row)
{
    const char *library = library_of(row), *suffix = strstr(library, ".so");

    return suffix ? arena_printf(arena, "%.*s", (int)(suffix - library), library) : library;
}

/* Code without a name, which is called "(no symbol)", is known only by its library. */
static const char *function_of(struct arena *arena, const json_t *row)
{
    const char *function = field_text(row, "function");

    return *function == '(' ? arena_join(arena, short_library(arena, row), " ", function)
                            : function;
}

static void draw_finding(struct page *page, const json_t *document, double total)
{
    struct arena *arena = &page->arena;
    const json_t *function = largest(json_object_get(document, "results"));
    const double lines = field_number(document, "lines");

    if (isnan(total)) {
        page_add(page, BLOCK_FINDING, "No instruction was attributed to a function.");
        return;
    }
    page_add(page, BLOCK_FINDING,
             "An empty window runs %s instructions%s. The largest share, %s, is in %s.",
             text_number(arena, total),
             isnan(lines) ? ""
                          : arena_printf(arena, " and touches %s data line%s",
                                         text_number(arena, lines), lines == 1 ? "" : "s"),
             share(arena, field_number(function, "instructions"), total),
             function_of(arena, function));
}

static void draw_chart(struct page *page, const json_t *rows, const char *title, const char *key)
{
    const size_t count = json_array_size(rows);
    struct chart *chart = page_add_chart(page, CHART_STACKED_BARS, title, key, NULL);

    chart_add_series(chart, "");
    for (size_t i = 0; i < count && i < MOST_BARS; i++) {
        const json_t *row = json_array_get(rows, i);

        chart_add_category(chart, function_of(&page->arena, row));
        chart_add_point(chart, (double)i, field_number(row, key), false);
    }
    if (count > MOST_BARS)
        chart->title =
            arena_printf(&page->arena, "%s (the first %d of %zu)", chart->title, MOST_BARS, count);
}

static void add_cost_columns(struct table *table)
{
    table_add_column(table, COLUMN_NUMBER, "instructions");
    table_add_column(table, COLUMN_NUMBER, "share");
    table_add_column(table, COLUMN_NUMBER, "lines");
}

static void add_cost(struct table *table, double instructions, double lines, double total)
{
    table_add_number(table, instructions, "");
    table_add_text(table, share(table->arena, instructions, total));
    table_add_number(table, lines, "");
}

static void draw_libraries(struct page *page, const json_t *document, double total)
{
    const json_t *objects = json_object_get(document, "objects");
    json_t *row;
    size_t i;

    if (json_array_size(objects) == 0)
        return;

    struct table *table = page_add_table(page, "By library");
    table_add_column(table, COLUMN_TEXT, "library");
    add_cost_columns(table);
    json_array_foreach (objects, i, row) {
        table_add_text(table, library_of(row));
        add_cost(table, field_number(row, "instructions"), field_number(row, "lines"), total);
    }
    table_add_text(table, "total");
    add_cost(table, total_instructions(objects), field_number(document, "lines"), total);
}

static void draw_functions(struct page *page, const json_t *document, double total)
{
    struct arena *arena = &page->arena;
    struct table *table = page_add_table(page, "By function");
    json_t *row;
    size_t i;

    table_add_column(table, COLUMN_TEXT, "function");
    add_cost_columns(table);
    table_add_column(table, COLUMN_TEXT, "library, source");
    json_array_foreach (json_object_get(document, "results"), i, row) {
        table_add_text(table, field_text(row, "function"));
        add_cost(table, field_number(row, "instructions"), field_number(row, "lines"), total);
        table_add_text(table, arena_join(arena, short_library(arena, row), ", ",
                                         basename(field_text(row, "source"))));
    }
    table_add_text(table, "total");
    add_cost(table, total, field_number(document, "lines"), total);
    table_add_text(table, "");
}

static void draw(struct page *page, const json_t *document)
{
    const json_t *rows = json_object_get(document, "results");
    const double total = total_instructions(rows), m0 = field_number(document, "m0");

    draw_finding(page, document, total);
    draw_chart(page, rows, "Instructions by function", "instructions");
    draw_chart(page, rows, "Data lines by function", "lines");
    draw_libraries(page, document, total);
    draw_functions(page, document, total);
    page_add(page, BLOCK_ITEM,
             "lines: the distinct cache lines of data touched. Functions share lines, so the total "
             "can be less than the sum.");
    if (!isnan(m0))
        page_add(page, BLOCK_ITEM, "The method itself counted %s instructions in this window (m0).",
                 text_number(&page->arena, m0));
}

static void digest_costs(struct digest *digest, const json_t *rows, enum figure_role role,
                         const char *topic, const char *key)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        const char *label =
            arena_join(&digest->arena, field_text(row, "function"), " in ", library_of(row));

        digest_add(digest, (struct figure){
                               .role = role,
                               .topic = topic,
                               .label = arena_printf(&digest->arena, "%s", label),
                               .number = field_number(row, key),
                               .negligible = 4,
                           });
    }
}

static void digest_rows(struct digest *digest, const json_t *document)
{
    const json_t *objects = json_object_get(document, "objects");

    digest_costs(digest, objects, FIGURE_HEADLINE, "Instructions by library", "instructions");
    digest_costs(digest, objects, FIGURE_HEADLINE, "Data lines by library", "lines");
    digest_costs(digest, json_object_get(document, "results"), FIGURE_DETAIL, "instructions",
                 "instructions");
}

const struct view blame_view = {
    .title = "What runs inside an empty window of",
    .draw = draw,
    .digest = digest_rows,
    .name_fields = (const char *const[]){"function", NULL},
    .number_fields = (const char *const[]){"instructions", "lines", NULL},
};
