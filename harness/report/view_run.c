/* The report of `run`: the summary, which method to use, and a table of errors for each method. */
#include "view.h"

#include "summary.h"

/* Beyond this many events, a table has them as rows rather than as columns. */
#define MOST_EVENTS_ACROSS 8
/* Up to this many pairs of kernel and event, there is room to show the counts too. */
#define MOST_DETAILED_ROWS 8
/* If the tables of all kernels take no more lines than this, there are no shorter ones. */
#define MOST_LINES_IN_FULL 70
#define LINES_AROUND_TABLE 5

struct heading {
    const char *title; /* NULL ends a list */
    enum quantity quantity;
};

static const struct heading error_headings[] = {{"raw", QUANTITY_ERROR_RAW},
                                                {"empty", QUANTITY_ERROR_EMPTY},
                                                {"two", QUANTITY_ERROR_TWO_COPIES},
                                                {0}};
static const struct heading count_headings[] = {{"m0", QUANTITY_M0},
                                                {"m1", QUANTITY_M1},
                                                {"m2", QUANTITY_M2},
                                                {"pollution", QUANTITY_POLLUTION},
                                                {"m2-m1", QUANTITY_TWO_COPIES},
                                                {0}};

struct run_page {
    struct page *page;
    struct grid grid;
    text_list measured; /* the methods that have counts */
    size_t name_width;  /* of the short tables */
    bool shows_measured_reference, shows_ideal;
};

static const char *errors_of(const char *method)
{
    return text_after("Errors of ", method);
}

static void add_columns(struct table *table, const char *group, const struct heading *headings)
{
    for (; headings->title; headings++)
        table_add_grouped_column(table, group, headings->title);
}

static void add_figures(struct run_page *run, struct table *table, const struct run_row *row,
                        const struct heading *headings)
{
    for (; headings->title; headings++)
        grid_add_figure(&run->grid, table, row, headings->quantity, true);
}

/* The reference is the same for every method; this is a row that has it, if any does. */
static const struct run_row *reference_row(const struct grid *grid, const char *kernel,
                                           const char *event)
{
    const struct run_row *found = NULL;

    LIST_FOR_EACH (method, grid->methods) {
        const struct run_row *row = grid_row(grid, *method, kernel, event);

        if (row && isnan(run_row_figure(found, QUANTITY_REFERENCE)))
            found = row;
    }
    return found;
}

static void add_reference(struct run_page *run, struct table *table, const struct run_row *row)
{
    const double reference = run_row_figure(row, QUANTITY_REFERENCE),
                 expected = run_row_figure(row, QUANTITY_EXPECTED);

    if (isnan(reference)) {
        grid_add_figure(&run->grid, table, row, QUANTITY_REFERENCE, true);
        return;
    }

    const bool is_ideal = row->ideal && !isnan(expected),
               is_measured = row->reference_kind == REFERENCE_RDPMC;
    run->shows_ideal |= is_ideal;
    run->shows_measured_reference |= is_measured;
    if (is_measured)
        table_add_number(table, reference,
                         is_ideal ? text_printf("* (ideal %s)", text_number(expected)) : "*");
    else
        table_add_number(table, reference, is_ideal ? " (ideal)" : "");
}

static void add_event_columns(const struct grid *grid, struct table *table)
{
    LIST_FOR_EACH (event, grid->events)
        table_add_column(table, COLUMN_NUMBER, grid_event_title(grid, *event));
}

static void draw_references(struct run_page *run, text_list kernels, bool events_across)
{
    const struct grid *grid = &run->grid;
    struct table *table =
        page_add_table(run->page, "Reference: what one copy of each kernel should count");

    table_add_column(table, COLUMN_TEXT, "kernel");
    table_add_column(table, COLUMN_NUMBER, "bytes");
    if (events_across) {
        add_event_columns(grid, table);
    } else {
        table_add_column(table, COLUMN_TEXT, "event");
        table_add_column(table, COLUMN_NUMBER, "reference");
    }
    LIST_FOR_EACH (kernel, kernels) {
        LIST_FOR_EACH (event, grid->events) {
            const struct run_row *row = reference_row(grid, *kernel, *event);

            if (event == list_items(grid->events) || !events_across) {
                table_add_text(table, *kernel);
                table_add_text(table, row && row->size > 0 ? text_size(row->size) : "");
            }
            if (!events_across)
                table_add_text(table, grid_event_title(grid, *event));
            add_reference(run, table, row);
        }
    }
}

static void draw_errors_across(struct run_page *run, const char *method)
{
    const struct grid *grid = &run->grid;
    struct table *table = page_add_table(run->page, errors_of(method));

    table_add_column(table, COLUMN_TEXT, "kernel");
    LIST_FOR_EACH (event, grid->events)
        add_columns(table, grid_event_title(grid, *event), error_headings);
    LIST_FOR_EACH (kernel, grid->kernels) {
        table_add_text(table, *kernel);
        LIST_FOR_EACH (event, grid->events)
            add_figures(run, table, grid_row(grid, method, *kernel, *event), error_headings);
    }
}

/* With `errors`, every row of the method. Without, those that have only counts to show. */
static void draw_rows(struct run_page *run, const char *method, text_list kernels, bool errors)
{
    struct table *table =
        page_add_table(run->page, text_after(errors ? "Errors of " : "Counts of ", method));

    table_add_column(table, COLUMN_TEXT, "kernel, event");
    add_columns(table, "count", count_headings);
    if (errors)
        add_columns(table, "error", error_headings);
    LIST_FOR_EACH (row, run->grid.result->rows) {
        const bool only_counts = !isnan(run_row_figure(row, QUANTITY_M1)) &&
                                 isnan(run_row_figure(row, QUANTITY_ERROR_RAW));

        if (!text_equal(row->method, method) || !text_list_has(kernels, row->kernel) ||
            !(errors || only_counts))
            continue;
        table_add_text(
            table, text_printf("%s, %s", row->kernel, grid_event_title(&run->grid, row->event)));
        add_figures(run, table, row, count_headings);
        if (errors)
            add_figures(run, table, row, error_headings);
    }
}

static void draw_marks(struct run_page *run)
{
    if (run->shows_measured_reference)
        page_add(run->page, BLOCK_ITEM,
                 "*: measured by direct rdpmc, not known. It is the first run of your kernel, and "
                 "two-copies of a built-in one.");
    if (run->shows_ideal)
        page_add(run->page, BLOCK_ITEM,
                 "ideal: the known answer ignores prefetchers, speculation and the real "
                 "replacement policy.");
    grid_draw_marks(&run->grid, run->page);
}

/* `kernels` is all of them, or one if the events are too many to stand across. */
static void draw_full_tables(struct run_page *run, text_list kernels)
{
    const size_t events = list_count(run->grid.events);
    const bool events_across = events <= MOST_EVENTS_ACROSS;
    const bool compact = events_across && list_count(kernels) * events > MOST_DETAILED_ROWS;

    draw_references(run, kernels, events_across);
    LIST_FOR_EACH (method, run->measured) {
        if (compact)
            draw_errors_across(run, *method);
        draw_rows(run, *method, kernels, !compact);
    }
    page_add(run->page, BLOCK_HEADING, "Legend");
    page_add(run->page, BLOCK_ITEM,
             "m0, m1, m2: the median count around 0, 1 and 2 copies of the kernel. An error is an "
             "estimate of one copy minus the reference.");
    page_add(run->page, BLOCK_ITEM,
             "raw: m1, a plain read. empty: m1 - m0, with an empty block subtracted. two: m2 - m1, "
             "two-copies subtraction.");
    page_add(run->page, BLOCK_ITEM,
             "Overhead (m0) is the API's own work. Pollution is the kernel's misses on lines that "
             "the API evicted; subtracting an empty block cannot remove it.");
    draw_marks(run);
}

/* What two-copies leaves gets a row only if there is any. */
static void add_short_row(struct run_page *run, struct table *table, const char *method,
                          const char *kernel, struct heading heading)
{
    bool is_wanted =
        heading.quantity == QUANTITY_OVERHEAD || heading.quantity == QUANTITY_POLLUTION;

    LIST_FOR_EACH (event, run->grid.events)
        is_wanted |= fabs(run_row_figure(grid_row(&run->grid, method, kernel, *event),
                                         heading.quantity)) > 0;
    if (!is_wanted)
        return;
    table_add_text(table, heading.title);
    LIST_FOR_EACH (event, run->grid.events)
        grid_add_figure(&run->grid, table, grid_row(&run->grid, method, kernel, *event),
                        heading.quantity, true);
}

static struct table *add_short_table(struct run_page *run, const char *title)
{
    struct table *table = page_add_table(run->page, NULL);

    table->name_width = run->name_width;
    table_add_column(table, COLUMN_TEXT, title);
    add_event_columns(&run->grid, table);
    return table;
}

static void draw_short_tables(struct run_page *run, const struct summary *summary)
{
    const struct heading headings[] = {
        {"overhead", QUANTITY_OVERHEAD},
        {"pollution", QUANTITY_POLLUTION},
        summary->has_errors ? (struct heading){"left by two-copies", QUANTITY_ERROR_TWO_COPIES}
                            : (struct heading){"count by two-copies", QUANTITY_TWO_COPIES}};
    const bool bound_is_explained = run->grid.shows_bound;
    const char *place = text_after("On ", summary->place), *reference = "one copy should count";

    run->name_width = MAX(text_width(text_printable(place, "")), text_width(reference));
    LIST_FOR_EACH (method, run->measured)
        run->name_width = MAX(run->name_width, text_width(text_printable(errors_of(*method), "")));

    struct table *table = add_short_table(run, place);
    table_add_text(table, reference);
    LIST_FOR_EACH (event, run->grid.events)
        add_reference(run, table, reference_row(&run->grid, summary->kernel, *event));
    LIST_FOR_EACH (method, run->measured) {
        table = add_short_table(run, errors_of(*method));
        for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
            add_short_row(run, table, *method, summary->kernel, headings[i]);
    }
    page_add(run->page, BLOCK_ITEM,
             "Overhead is the API's own work, and subtracting an empty block removes it. Pollution "
             "is your code's misses on lines that the API evicted. Two-copies removes both: "
             "count the code twice in a row, and subtract the count of one copy.");
    run->grid.shows_bound &= !bound_is_explained;
    draw_marks(run);
}

static void draw_errors(struct run_page *run, const struct summary *summary)
{
    const size_t kernels = list_count(run->grid.kernels), events = list_count(run->grid.events);
    const bool events_across = events <= MOST_EVENTS_ACROSS;
    text_list one_kernel LIST_AUTO = {0};

    if (run->page->detail == DETAIL_SHOWN || (!events_across && kernels == 1) ||
        list_count(run->measured) * (kernels * events + LINES_AROUND_TABLE) <= MOST_LINES_IN_FULL) {
        draw_full_tables(run, run->grid.kernels);
        return;
    }
    list_add(one_kernel, summary->kernel);
    if (events_across)
        draw_short_tables(run, summary);
    else
        draw_full_tables(run, one_kernel);

    const char *rest = kernels > 1 ? text_printf("tables of all %zu kernels", kernels)
                                   : "counts behind these errors";
    if (!page_start_detail(run->page, text_after("The ", rest))) {
        page_add(run->page, BLOCK_ITEM, "--detail shows the %s.", rest);
        return;
    }
    draw_full_tables(run, run->grid.kernels);
    page_end_detail(run->page);
}

static void draw(struct page *page, const struct result *result)
{
    if (!list_count(result->rows)) {
        page_add(page, BLOCK_FINDING, "This result has no rows.");
        return;
    }

    struct run_page run = {.page = page, .grid = grid_of(result)};
    struct summary summary = summary_of(&run.grid);

    summary_rank_methods(&summary);
    LIST_FOR_EACH (method, run.grid.methods) {
        if (grid_has_counts(&run.grid, *method))
            list_add(run.measured, *method);
    }
    summary_draw(page, &summary);
    advice_draw(page, &summary);
    grid_draw_unavailable(&run.grid, page);
    if (list_count(run.measured))
        draw_errors(&run, &summary);
    list_free(run.measured);
    grid_free(&run.grid);
}

static void list_figures(figure_list *figures, const struct result *result)
{
    struct grid grid = grid_of(result);

    grid_list_counts(&grid, figures);
    if (list_count(result->rows)) {
        const struct summary summary = summary_of(&grid);

        summary_list_figures(figures, &summary);
    }
    grid_list_figures(&grid, figures);
    grid_free(&grid);
}

const struct view run_view = {"Counter error by method", .draw = draw, list_figures};
