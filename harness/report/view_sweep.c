/* The report of `sweep`: error against the kernel's size, and overhead against the events read. */
#include "view.h"

#include "grid.h"

#define WAYS 3

static const struct plot {
    enum axis axis;
    enum quantity y;
    const char *y_title, *x_label;
} plots[] = {
    {AXIS_SIZE, QUANTITY_ERROR_RAW, "error of a plain read", "the kernel's size in bytes"},
    {AXIS_EVENTS, QUANTITY_OVERHEAD, "overhead", "the number of events read"},
};

static const char *const way_titles[WAYS] = {"raw", "empty", "two"};

/* One event on one kernel along one axis: a chart, and a table of the same figures. */
struct curves {
    struct grid *grid;
    const struct plot *plot;
    const char *title;
    bool is_first;                     /* of its axis */
    LIST(const struct run_row *) rows; /* by rising x */
    LIST(double) xs;                   /* rising and distinct */
};

static double x_of(const struct run_row *row)
{
    return row->axis == AXIS_SIZE ? row->size : row->events_read;
}

static int by_x(const void *a, const void *b)
{
    const double left = x_of(*(const struct run_row *const *)a),
                 right = x_of(*(const struct run_row *const *)b);

    return (left > right) - (left < right);
}

/* False if there is no curve: nothing was measured along this axis, or only at one point. */
static bool collect(struct curves *curves, const char *kernel, const char *event)
{
    bool measured = false;
    double last = NAN;

    LIST_FOR_EACH (row, curves->grid->result->rows) {
        if (row->axis != curves->plot->axis || !text_equal(row->kernel, kernel) ||
            !text_equal(row->event, event) || isnan(x_of(row)))
            continue;
        list_add(curves->rows, row);
        measured |= !isnan(run_row_figure(row, curves->plot->y));
    }
    if (!measured)
        return false;
    g_array_sort(curves->rows.array, by_x);
    LIST_FOR_EACH (row, curves->rows) {
        if (x_of(*row) != last)
            last = *list_add(curves->xs, x_of(*row));
    }
    curves->title = text_printf("%s on %s: %s", grid_event_title(curves->grid, event), kernel,
                                curves->plot->y_title);
    return list_count(curves->xs) > 1;
}

static const struct run_row *row_at(const struct curves *curves, const char *method, double x)
{
    LIST_FOR_EACH (row, curves->rows) {
        if (x_of(*row) == x && text_equal((*row)->method, method))
            return *row;
    }
    return NULL;
}

static void draw_chart(struct page *page, const struct curves *curves)
{
    const struct plot *plot = curves->plot;

    /* Every event's overhead grows alike with the events read: one chart shows it. */
    if (plot->axis == AXIS_EVENTS && !curves->is_first)
        return;

    struct chart *chart = page_add_chart(page, CHART_LINES, curves->title, plot->x_label,
                                         text_join(plot->y_title, " ", "(logarithmic)"));
    chart->x_is_size = plot->axis == AXIS_SIZE;
    chart->logarithmic = true;
    LIST_FOR_EACH (method, curves->grid->methods) {
        bool bounded = false;

        LIST_FOR_EACH (x, curves->xs)
            bounded |= run_row_is_bounded(row_at(curves, *method, *x), plot->y);
        chart_add_series(chart, text_join(*method, " ", bounded ? "(at least)" : ""));
        LIST_FOR_EACH (x, curves->xs)
            chart_add_point(chart, *x, run_row_figure(row_at(curves, *method, *x), plot->y),
                            bounded);
    }
}

static void draw_table(struct page *page, const struct curves *curves)
{
    const struct plot *plot = curves->plot;
    struct table *table = page_add_table(page, text_join(curves->title, ", by ", plot->x_label));

    table_add_column(table, COLUMN_TEXT, "method");
    LIST_FOR_EACH (x, curves->xs)
        table_add_column(table, COLUMN_NUMBER,
                         plot->axis == AXIS_SIZE ? text_size(*x) : text_number(*x));
    LIST_FOR_EACH (method, curves->grid->methods) {
        table_add_text(table, *method);
        LIST_FOR_EACH (x, curves->xs)
            grid_add_figure(curves->grid, table, row_at(curves, *method, *x), plot->y, true);
    }
}

/* Load misses lead along the size: they show the L1's edge, which is what a sweep is run for. */
static text_list order_events(const struct grid *grid, enum axis axis)
{
    text_list events = {0};

    LIST_FOR_EACH (event, grid->events) {
        if (axis == AXIS_SIZE && grid_event_is(grid, *event, "L1D_LOAD_MISS"))
            list_add(events, *event);
    }
    LIST_FOR_EACH (event, grid->events)
        list_add(events, *event);
    text_list_distinct(&events);
    return events;
}

static void draw_plot(struct page *page, struct grid *grid, const struct plot *plot,
                      void (*draw_one)(struct page *, const struct curves *))
{
    text_list events LIST_AUTO = order_events(grid, plot->axis);
    bool is_first = true;

    LIST_FOR_EACH (kernel, grid->kernels) {
        LIST_FOR_EACH (event, events) {
            struct curves curves = {.grid = grid, .plot = plot, .is_first = is_first};

            if (collect(&curves, *kernel, *event)) {
                draw_one(page, &curves);
                is_first = false;
            }
            list_free(curves.rows);
            list_free(curves.xs);
        }
    }
}

static const struct smallest_row *find_smallest(const struct result *result, const char *method,
                                                const char *event)
{
    LIST_FOR_EACH (entry, result->smallest) {
        if (text_equal(entry->method, method) && text_equal(entry->event, event))
            return entry;
    }
    return NULL;
}

/* No size means "never within 5%" only if there were errors to judge. NULL: unavailable. */
static const char *smallest_text(const struct result *result, const struct smallest_row *entry,
                                 size_t way)
{
    if (!entry)
        return NULL;

    const double sizes[WAYS] = {entry->raw, entry->empty, entry->two_copies};
    if (!isnan(sizes[way]))
        return text_join(text_size(sizes[way]), "",
                         entry->lower_bound && way + 1 < WAYS ? MARK_LOWER_BOUND : "");
    LIST_FOR_EACH (row, result->rows) {
        if (row->axis == AXIS_SIZE && text_equal(row->method, entry->method) &&
            text_equal(row->event, entry->event) && !isnan(run_row_figure(row, QUANTITY_ERROR_RAW)))
            return "none";
    }
    return NULL;
}

static void draw_smallest(struct page *page, struct grid *grid)
{
    struct table *table = page_add_table(page, "Smallest kernel measured within 5%, in bytes");
    const size_t columns = list_count(grid->events) * WAYS;
    const char **events = list_items(grid->events);

    table_add_column(table, COLUMN_TEXT, "method");
    for (size_t i = 0; i < columns; i++)
        table_add_grouped_column(table, grid_event_title(grid, events[i / WAYS]),
                                 way_titles[i % WAYS]);
    LIST_FOR_EACH (method, grid->methods) {
        table_add_text(table, *method);
        for (size_t i = 0; i < columns; i++) {
            const char *text = smallest_text(
                grid->result, find_smallest(grid->result, *method, events[i / WAYS]), i % WAYS);

            grid->shows_missing |= !text;
            table_add_text(table, text ? text : "n/a");
        }
    }
}

static void draw(struct page *page, const struct result *result)
{
    struct grid grid = grid_of(result);

    page_add(page, BLOCK_FINDING, "%s", result->finding ? result->finding : "");
    grid_draw_first_runs(&grid, page);
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        draw_plot(page, &grid, &plots[i], draw_chart);
    draw_smallest(page, &grid);
    grid_draw_unavailable(&grid, page);
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        draw_plot(page, &grid, &plots[i], draw_table);
    page_add(page, BLOCK_HEADING, "Legend");
    page_add(
        page, BLOCK_ITEM,
        "raw: a plain read. empty: with an empty block subtracted. two: two-copies subtraction.");
    page_add(page, BLOCK_ITEM,
             "The size shown and all larger ones are within 5%%. Where the reference is 0, the "
             "count must be 0. none: even the largest size is off by more.");
    page_add(page, BLOCK_ITEM, "Overhead is what an API counts around an empty block.");
    grid_draw_marks(&grid, page);
    grid_free(&grid);
}

static void list_figures(figure_list *figures, const struct result *result)
{
    struct grid grid = grid_of(result);

    LIST_FOR_EACH (entry, result->smallest) {
        const char *sizes = "";

        for (size_t way = 0; way < WAYS; way++) {
            const char *text = smallest_text(result, entry, way);

            sizes = text_join(sizes, " / ", text ? text : "n/a");
        }
        if (entry->method)
            list_add(*figures, {FIGURE_HEADLINE,
                                text_join(entry->event, ": ",
                                          "smallest kernel within 5% (raw / empty / two)"),
                                entry->method, .value = value_of_text(sizes)});
    }
    grid_list_counts(&grid, figures);
    grid_list_figures(&grid, figures);
    grid_free(&grid);
}

const struct view sweep_view = {"Counter error by kernel size and by events read", .draw = draw,
                                list_figures};
