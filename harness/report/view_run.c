/* The report of `run`: the summary, what the errors are taken against, and a table a method. */
#include <math.h>

#include "document.h"
#include "grid.h"
#include "summary.h"
#include "text.h"
#include "view.h"

/* Beyond this many events, a table has them as rows rather than as columns. */
#define MOST_EVENTS_ACROSS 8
/* Up to this many pairs of kernel and event, there is room to show the counts too. */
#define MOST_DETAILED_ROWS 8

struct field {
    const char *key, *title;
};

static const struct field error_fields[] = {
    {"error_raw", "raw"}, {"error_empty", "empty"}, {"error_two_copies", "two"}, {NULL, NULL}};
static const struct field count_fields[] = {
    {"m0", "m0"}, {"m1", "m1"}, {"m2", "m2"}, {"pollution", "pollution"}, {"two_copies", "m2-m1"},
    {NULL, NULL}};

struct run {
    struct page *page;
    struct grid grid;
    bool shows_measured_reference, shows_ideal;
};

static void add_columns(struct table *table, const char *group, const struct field *fields)
{
    for (; fields->key; fields++)
        table_add_grouped_column(table, group, fields->title);
}

static void add_figures(struct run *run, struct table *table, const json_t *row,
                        const struct field *fields)
{
    for (; fields->key; fields++)
        grid_add_figure(&run->grid, table, row, fields->key, true);
}

/* The reference is the same for every method; this is a row that has it, if any does. */
static const json_t *reference_row(const struct grid *grid, const char *kernel, const char *event)
{
    const json_t *found = NULL;

    for (size_t i = 0; i < grid->methods.count && isnan(row_number(found, "reference")); i++) {
        const json_t *row = grid_row(grid, grid->methods.items[i], kernel, event);

        found = row ? row : found;
    }
    return found;
}

static void add_reference(struct run *run, struct table *table, const json_t *row)
{
    struct arena *arena = &run->page->arena;
    const double reference = row_number(row, "reference"), expected = row_number(row, "expected");
    const bool is_ideal = field_flag(row, "ideal") && !isnan(expected);
    const char *mark = "";

    if (isnan(reference)) {
        grid_add_figure(&run->grid, table, row, "reference", true);
        return;
    }
    if (field_equals(row, "reference_kind", "rdpmc")) {
        mark = is_ideal ? arena_printf(arena, "* (ideal %s)", text_number(arena, expected)) : "*";
        run->shows_measured_reference = true;
    } else if (is_ideal) {
        mark = " (ideal)";
    }
    run->shows_ideal |= is_ideal;
    table_add_number(table, reference, mark);
}

static void add_size(struct table *table, const json_t *row)
{
    const double size = field_number(row, "size");

    table_add_text(table, size > 0 ? text_size(table->arena, size) : "");
}

static void draw_references(struct run *run, bool events_across)
{
    const struct grid *grid = &run->grid;
    struct table *table =
        page_add_table(run->page, "Reference: what one copy of each kernel should count");

    table_add_column(table, COLUMN_TEXT, "kernel");
    table_add_column(table, COLUMN_NUMBER, "bytes");
    for (size_t e = 0; events_across && e < grid->events.count; e++)
        table_add_column(table, COLUMN_NUMBER, grid_event_title(grid, grid->events.items[e]));
    if (!events_across) {
        table_add_column(table, COLUMN_TEXT, "event");
        table_add_column(table, COLUMN_NUMBER, "reference");
    }

    for (size_t k = 0; k < grid->kernels.count; k++) {
        for (size_t e = 0; e < grid->events.count; e++) {
            const json_t *row = reference_row(grid, grid->kernels.items[k], grid->events.items[e]);

            if (e == 0 || !events_across) {
                table_add_text(table, grid->kernels.items[k]);
                add_size(table, row);
            }
            if (!events_across)
                table_add_text(table, grid_event_title(grid, grid->events.items[e]));
            add_reference(run, table, row);
        }
    }
}

static void draw_errors_across(struct run *run, const char *method)
{
    const struct grid *grid = &run->grid;
    struct table *table =
        page_add_table(run->page, arena_printf(grid->arena, "Errors of %s", method));

    table_add_column(table, COLUMN_TEXT, "kernel");
    for (size_t e = 0; e < grid->events.count; e++)
        add_columns(table, grid_event_title(grid, grid->events.items[e]), error_fields);
    for (size_t k = 0; k < grid->kernels.count; k++) {
        table_add_text(table, grid->kernels.items[k]);
        for (size_t e = 0; e < grid->events.count; e++)
            add_figures(run, table,
                        grid_row(grid, method, grid->kernels.items[k], grid->events.items[e]),
                        error_fields);
    }
}

/* With `errors`, every row of the method. Without, those that have only counts to show. */
static void draw_details(struct run *run, const char *method, bool errors)
{
    const struct grid *grid = &run->grid;
    struct table *table = page_add_table(
        run->page, arena_printf(grid->arena, "%s of %s", errors ? "Errors" : "Counts", method));
    json_t *row;
    size_t i;

    table_add_column(table, COLUMN_TEXT, "kernel, event");
    add_columns(table, "count", count_fields);
    if (errors)
        add_columns(table, "error", error_fields);
    json_array_foreach (grid->rows, i, row) {
        const bool only_counts =
            !isnan(row_number(row, "m1")) && isnan(row_number(row, "error_raw"));

        if (!field_equals(row, "method", method) || !(errors || only_counts))
            continue;
        table_add_text(table, arena_printf(grid->arena, "%s, %s", field_text(row, "kernel"),
                                           grid_event_title(grid, field_text(row, "event"))));
        add_figures(run, table, row, count_fields);
        if (errors)
            add_figures(run, table, row, error_fields);
    }
}

/* Of one method, or of any if it is NULL. */
static bool has_measurements(const struct grid *grid, const char *method)
{
    json_t *row;
    size_t i;

    json_array_foreach (grid->rows, i, row)
        if ((!method || field_equals(row, "method", method)) && !isnan(row_number(row, "m1")))
            return true;
    return false;
}

static void draw_legend(const struct run *run)
{
    struct page *page = run->page;

    page_add(page, BLOCK_HEADING, "Legend");
    page_add(page, BLOCK_ITEM,
             "m0, m1, m2: the median count around 0, 1 and 2 copies of the kernel. An error is "
             "an estimate of one copy minus the reference.");
    page_add(page, BLOCK_ITEM,
             "raw: m1, a plain read. empty: m1 - m0, less an empty block. two: m2 - m1, "
             "two-copies subtraction.");
    page_add(page, BLOCK_ITEM,
             "Overhead (m0) is what an API counts of itself. Pollution is what it makes the "
             "kernel count, by evicting its data; an empty block cannot remove that.");
    if (run->shows_measured_reference)
        page_add(page, BLOCK_ITEM, "*: measured by direct rdpmc with two-copies, not known.");
    if (run->shows_ideal)
        page_add(page, BLOCK_ITEM,
                 "ideal: the known answer ignores prefetchers, speculation and the real "
                 "replacement policy.");
    grid_draw_marks(&run->grid, page);
}

static void draw_methods(struct run *run)
{
    const struct grid *grid = &run->grid;
    const bool events_across = grid->events.count <= MOST_EVENTS_ACROSS;
    const bool compact =
        events_across && grid->kernels.count * grid->events.count > MOST_DETAILED_ROWS;

    draw_references(run, events_across);
    for (size_t i = 0; i < grid->methods.count; i++) {
        const char *method = grid->methods.items[i];

        if (!has_measurements(grid, method))
            continue;
        if (compact)
            draw_errors_across(run, method);
        draw_details(run, method, !compact);
    }
    draw_legend(run);
}

static void draw(struct page *page, const json_t *document)
{
    struct run run = {.page = page};

    grid_init(&run.grid, &page->arena, document);
    summary_draw(page, &run.grid);
    grid_draw_unavailable(&run.grid, page);
    if (has_measurements(&run.grid, NULL))
        draw_methods(&run);
    grid_free(&run.grid);
}

static void digest_rows(struct digest *digest, const json_t *document)
{
    struct grid grid;

    grid_init(&grid, &digest->arena, document);
    summary_digest(digest, &grid);
    grid_digest(&grid, digest, false);
    grid_free(&grid);
}

const struct view run_view = {
    .title = "Counter error by method",
    .draw = draw,
    .digest = digest_rows,
    .name_fields = grid_name_fields,
    .number_fields = grid_number_fields,
};
