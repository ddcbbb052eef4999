/* A report before it has a format. */
#include "page.h"

#include <math.h>
#include <string.h>

#include "text.h"

static void add_block(struct page *page, struct block block)
{
    struct block *blocks = arena_grow(&page->arena, page->blocks, page->block_count, sizeof block);

    if (!blocks)
        return;
    blocks[page->block_count++] = block;
    page->blocks = blocks;
}

void page_add(struct page *page, enum block_kind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = arena_vprintf(&page->arena, format, arguments);
    va_end(arguments);
    if (*text)
        add_block(page, (struct block){.kind = kind, .text = text_clean(&page->arena, text)});
}

struct table *page_add_table(struct page *page, const char *title)
{
    struct table *table = arena_allocate(&page->arena, 1, sizeof *table);

    if (!table)
        table = &page->spare_table;
    *table = (struct table){.arena = &page->arena, .title = text_clean(&page->arena, title)};
    add_block(page, (struct block){.kind = BLOCK_TABLE, .table = table});
    return table;
}

static void add_column(struct table *table, struct column column)
{
    struct column *columns =
        arena_grow(table->arena, table->columns, table->column_count, sizeof column);

    if (!columns)
        return;
    column.title = text_clean(table->arena, column.title);
    column.group = text_clean(table->arena, column.group);
    columns[table->column_count++] = column;
    table->columns = columns;
}

void table_add_column(struct table *table, enum column_kind kind, const char *title)
{
    add_column(table, (struct column){.kind = kind, .title = title});
}

void table_add_grouped_column(struct table *table, const char *group, const char *title)
{
    add_column(table, (struct column){.kind = COLUMN_NUMBER, .title = title, .group = group});
}

void table_add_cell(struct table *table, struct cell cell)
{
    struct cell *cells = arena_grow(table->arena, table->cells, table->cell_count, sizeof cell);

    if (!cells)
        return;
    cell.text = text_clean(table->arena, cell.text);
    cell.mark = text_clean(table->arena, cell.mark);
    cells[table->cell_count++] = cell;
    table->cells = cells;
}

void table_add_text(struct table *table, const char *text)
{
    table_add_cell(table, (struct cell){.text = text});
}

void table_add_number(struct table *table, double number, const char *mark)
{
    if (isnan(number))
        table_add_cell(table, (struct cell){.text = "unavailable", .faint = true});
    else
        table_add_cell(table, (struct cell){text_number(table->arena, number), mark, false});
}

size_t table_row_count(const struct table *table)
{
    return table->column_count ? table->cell_count / table->column_count : 0;
}

const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
    return &table->cells[row * table->column_count + column];
}

size_t table_group_size(const struct table *table, size_t first)
{
    const char *group = table->columns[first].group;
    size_t end = first + 1;

    while (*group && end < table->column_count && strcmp(table->columns[end].group, group) == 0)
        end++;
    return end - first;
}

bool table_has_groups(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (*table->columns[i].group)
            return true;
    return false;
}

struct chart *page_add_chart(struct page *page, enum chart_kind kind, const char *title,
                             const char *x_label, const char *y_label)
{
    struct arena *arena = &page->arena;
    struct chart *chart = arena_allocate(arena, 1, sizeof *chart);

    if (!chart)
        chart = &page->spare_chart;
    *chart = (struct chart){
        .arena = arena,
        .kind = kind,
        .title = text_clean(arena, title),
        .source = text_clean(arena, page->source),
        .x_label = text_clean(arena, x_label),
        .y_label = text_clean(arena, y_label),
    };
    add_block(page, (struct block){.kind = BLOCK_CHART, .chart = chart});
    return chart;
}

void chart_add_category(struct chart *chart, const char *name)
{
    const char **categories =
        arena_grow(chart->arena, chart->categories, chart->category_count, sizeof *categories);

    if (!categories)
        return;
    categories[chart->category_count++] = text_clean(chart->arena, name);
    chart->categories = categories;
}

void chart_add_series(struct chart *chart, const char *name)
{
    chart->next_series = text_clean(chart->arena, name);
}

static void start_series(struct chart *chart)
{
    struct series *series =
        arena_grow(chart->arena, chart->series, chart->series_count, sizeof *series);

    if (!series)
        return;
    series[chart->series_count++] = (struct series){.name = chart->next_series};
    chart->series = series;
    chart->next_series = NULL;
}

void chart_add_point(struct chart *chart, double x, double y, bool lower_bound)
{
    if (!isfinite(x) || !isfinite(y))
        return;
    if (chart->next_series)
        start_series(chart);
    if (chart->series_count == 0)
        return;

    struct series *series = &chart->series[chart->series_count - 1];
    struct point *points =
        arena_grow(chart->arena, series->points, series->point_count, sizeof *points);
    if (!points)
        return;
    points[series->point_count++] = (struct point){x, y, lower_bound};
    series->points = points;
}

bool chart_is_empty(const struct chart *chart)
{
    return chart->series_count == 0;
}
