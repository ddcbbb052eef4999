/* The report of `sweep`: error against the kernel's size, and overhead against the events read. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "document.h"
#include "grid.h"
#include "text.h"
#include "view.h"

static const struct axis {
    const char *name, *x, *y, *y_title, *x_label;
    bool is_size;
} axes[] = {
    {"size", "size", "error_raw", "error of a plain read", "the kernel's size in bytes", true},
    {"events", "events_read", "overhead", "overhead", "the number of events read", false},
};

static const struct {
    const char *key, *title;
} ways[] = {{"raw", "raw"}, {"empty", "empty"}, {"two_copies", "two"}};

#define AXIS_COUNT (sizeof axes / sizeof *axes)
#define WAY_COUNT (sizeof ways / sizeof *ways)

/* One event on one kernel along one axis: a chart, and a table of the same figures. */
struct curves {
    struct grid *grid;
    const struct axis *axis;
    const char *title;
    bool is_first; /* of its axis */
    double *xs;    /* ascending and distinct */
    size_t x_count;
    const json_t **rows; /* by method, then by x */
};

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static bool belongs(const json_t *row, const struct axis *axis, const char *kernel,
                    const char *event)
{
    return field_equals(row, "axis", axis->name) && field_equals(row, "kernel", kernel) &&
           field_equals(row, "event", event) && !isnan(field_number(row, axis->x));
}

/* False if there is no curve: nothing was measured along this axis, or only at one point. */
static bool collect(struct curves *curves, const char *kernel, const char *event)
{
    const struct grid *grid = curves->grid;
    const struct axis *axis = curves->axis;
    double *xs = arena_allocate(grid->arena, json_array_size(grid->rows), sizeof *xs);
    bool measured = false;
    size_t count = 0, i;
    json_t *row;

    if (!xs)
        return false;
    json_array_foreach (grid->rows, i, row)
        if (belongs(row, axis, kernel, event))
            xs[count++] = field_number(row, axis->x);
    qsort(xs, count, sizeof *xs, compare_numbers);
    for (i = 0; i < count; i++)
        if (i == 0 || xs[i] != xs[curves->x_count - 1])
            xs[curves->x_count++] = xs[i];

    curves->xs = xs;
    curves->rows =
        arena_allocate(grid->arena, grid->methods.count * curves->x_count, sizeof(json_t *));
    if (!curves->rows || grid->arena->failed)
        return false;
    json_array_foreach (grid->rows, i, row) {
        if (!belongs(row, axis, kernel, event))
            continue;

        const double x = field_number(row, axis->x);
        const double *place = bsearch(&x, xs, curves->x_count, sizeof x, compare_numbers);
        const size_t method = names_find(&grid->methods, field_text(row, "method"));
        curves->rows[method * curves->x_count + (size_t)(place - xs)] = row;
        measured |= !isnan(row_number(row, axis->y));
    }
    curves->title = arena_printf(grid->arena, "%s on %s: %s", grid_event_title(grid, event), kernel,
                                 axis->y_title);
    return measured && curves->x_count > 1;
}

static void draw_chart(struct page *page, const struct curves *curves)
{
    const struct names *methods = &curves->grid->methods;
    const struct axis *axis = curves->axis;

    /* Every event's overhead grows alike with the events read: one chart shows it. */
    if (!axis->is_size && !curves->is_first)
        return;

    struct chart *chart =
        page_add_chart(page, CHART_LINES, curves->title, axis->x_label,
                       arena_join(&page->arena, axis->y_title, " ", "(logarithmic)"));

    chart->x_is_size = axis->is_size;
    chart->logarithmic = true;
    for (size_t m = 0; m < methods->count; m++) {
        const json_t *const *rows = &curves->rows[m * curves->x_count];
        bool bounded = false;

        for (size_t i = 0; i < curves->x_count; i++)
            bounded |= row_is_bounded(rows[i], axis->y);
        chart_add_series(
            chart, arena_join(&page->arena, methods->items[m], " ", bounded ? "(at least)" : ""));
        for (size_t i = 0; i < curves->x_count; i++)
            chart_add_point(chart, curves->xs[i], row_number(rows[i], axis->y), bounded);
    }
}

static void draw_table(struct page *page, const struct curves *curves)
{
    struct arena *arena = &page->arena;
    const struct names *methods = &curves->grid->methods;
    const struct axis *axis = curves->axis;
    struct table *table =
        page_add_table(page, arena_printf(arena, "%s, by %s", curves->title, axis->x_label));

    table_add_column(table, COLUMN_TEXT, "method");
    for (size_t i = 0; i < curves->x_count; i++)
        table_add_column(table, COLUMN_NUMBER,
                         (axis->is_size ? text_size : text_number)(arena, curves->xs[i]));
    for (size_t m = 0; m < methods->count; m++) {
        table_add_text(table, methods->items[m]);
        for (size_t i = 0; i < curves->x_count; i++)
            grid_add_figure(curves->grid, table, curves->rows[m * curves->x_count + i], axis->y,
                            true);
    }
}

/* Load misses lead along the size: they show the L1's edge, which is what a sweep is run for. */
static const char *nth_event(const struct grid *grid, const struct axis *axis, size_t n)
{
    for (size_t lead = 0; axis->is_size && lead < grid->events.count; lead++)
        if (grid_event_is(grid, grid->events.items[lead], "L1D_LOAD_MISS"))
            return grid->events.items[n == 0 ? lead : n - (n <= lead)];
    return grid->events.items[n];
}

static void draw_each(struct page *page, struct grid *grid,
                      void (*draw_one)(struct page *, const struct curves *))
{
    for (const struct axis *axis = axes; axis < axes + AXIS_COUNT; axis++) {
        size_t drawn = 0;

        for (size_t k = 0; k < grid->kernels.count; k++) {
            for (size_t e = 0; e < grid->events.count; e++) {
                struct curves curves = {.grid = grid, .axis = axis, .is_first = drawn == 0};

                if (collect(&curves, grid->kernels.items[k], nth_event(grid, axis, e))) {
                    draw_one(page, &curves);
                    drawn++;
                }
            }
        }
    }
}

static const json_t *find_smallest(const struct grid *grid, const char *method, const char *event)
{
    json_t *entry;
    size_t i;

    json_array_foreach (json_object_get(grid->document, "smallest"), i, entry)
        if (field_equals(entry, "method", method) && field_equals(entry, "event", event))
            return entry;
    return NULL;
}

/* A null size means "never within 5%" only if there were errors to judge. */
static const char *smallest_text(const struct grid *grid, const json_t *entry, const char *way)
{
    const double size = field_number(entry, way);
    json_t *row;
    size_t i;

    if (!isnan(size))
        return arena_join(grid->arena, text_size(grid->arena, size), "",
                          row_is_bounded(entry, way) ? MARK_LOWER_BOUND : "");
    json_array_foreach (grid->rows, i, row)
        if (field_equals(row, "method", field_text(entry, "method")) &&
            field_equals(row, "event", field_text(entry, "event")) &&
            field_equals(row, "axis", "size") && !isnan(row_number(row, "error_raw")))
            return "none";
    return "n/a";
}

static void draw_smallest(struct page *page, struct grid *grid)
{
    struct names events = {0};
    json_t *entry;
    size_t i;

    json_array_foreach (json_object_get(grid->document, "smallest"), i, entry)
        names_add(&events, grid->arena, field_text(entry, "event"));

    struct table *table = page_add_table(page, "Smallest kernel measured within 5%, in bytes");
    table_add_column(table, COLUMN_TEXT, "method");
    for (i = 0; i < events.count * WAY_COUNT; i++)
        table_add_grouped_column(table, grid_event_title(grid, events.items[i / WAY_COUNT]),
                                 ways[i % WAY_COUNT].title);
    for (size_t m = 0; events.count > 0 && m < grid->methods.count; m++) {
        table_add_text(table, grid->methods.items[m]);
        for (i = 0; i < events.count * WAY_COUNT; i++) {
            const json_t *found =
                find_smallest(grid, grid->methods.items[m], events.items[i / WAY_COUNT]);
            const char *text = smallest_text(grid, found, ways[i % WAY_COUNT].key);

            grid->shows_missing |= strcmp(text, "n/a") == 0;
            table_add_text(table, text);
        }
    }
    names_free(&events);
}

static void draw(struct page *page, const json_t *document)
{
    struct grid grid;

    grid_init(&grid, &page->arena, document);
    page_add(page, BLOCK_FINDING, "%s", field_text(document, "finding"));
    draw_each(page, &grid, draw_chart);
    draw_smallest(page, &grid);
    grid_draw_unavailable(&grid, page);
    draw_each(page, &grid, draw_table);

    page_add(page, BLOCK_HEADING, "Legend");
    page_add(page, BLOCK_ITEM,
             "raw: a plain read. empty: less an empty block. two: two-copies subtraction.");
    page_add(page, BLOCK_ITEM,
             "From the smallest size on, every size is within 5%%; where the reference is 0, that "
             "means exact. none: not even the largest is.");
    page_add(page, BLOCK_ITEM, "Overhead is what an API counts around an empty block.");
    grid_draw_marks(&grid, page);
    grid_free(&grid);
}

static void digest_rows(struct digest *digest, const json_t *document)
{
    struct arena *arena = &digest->arena;
    struct grid grid;
    json_t *entry;
    size_t i;

    grid_init(&grid, arena, document);
    json_array_foreach (json_object_get(document, "smallest"), i, entry) {
        const char *sizes = "";

        for (size_t w = 0; w < WAY_COUNT; w++)
            sizes = arena_join(arena, sizes, " / ", smallest_text(&grid, entry, ways[w].key));
        digest_add(digest, (struct figure){
                               .role = FIGURE_HEADLINE,
                               .topic = arena_printf(
                                   arena, "%s: smallest kernel within 5%% (raw / empty / two)",
                                   field_text(entry, "event")),
                               .label = arena_printf(arena, "%s", field_text(entry, "method")),
                               .text = sizes,
                           });
    }
    grid_digest(&grid, digest, true);
    grid_free(&grid);
}

const struct view sweep_view = {
    .title = "Counter error by kernel size and by events read",
    .draw = draw,
    .digest = digest_rows,
    .name_fields = grid_name_fields,
    .number_fields = grid_number_fields,
};
