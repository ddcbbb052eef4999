/* The report of `count`: for each event, the kernels beside each other or beside their baseline. */
#include "view.h"

#include "grid.h"

#define MOST_CHARTS 8
#define MOST_EVENTS_IN_FINDING 4

typedef LIST(const struct count_row *) row_list;

/* A figure, and the one that it is held against. */
struct count_pair {
    const struct count_row *row;
    enum run_order order;
    double other, change;
    size_t first; /* the place of the event's first row */
};

struct count_page {
    struct page *page;
    struct grid grid; /* for the events' descriptions, and the legend */
    const struct result *result;
    bool has_baseline, has_ratios, has_gate;
    bool has_kernels; /* more than one */
    bool has_means;   /* they tell something that the medians do not */
    row_list rows;    /* by event, and then by kernel */
};

static const struct count_row *row_at(const struct count_page *view, size_t place)
{
    return list_items(view->rows)[place];
}

/* Where the next event's rows start. */
static size_t next_event(const struct count_page *view, size_t first)
{
    size_t end = first;

    while (end < list_count(view->rows) &&
           text_equal(row_at(view, end)->event, row_at(view, first)->event))
        end++;
    return end;
}

static double count_of(const struct count_row *row, enum run_order order)
{
    return row->status == STATUS_OK ? row->counts[order] : NAN;
}

/* The figure that lies farthest from the baseline's or the first kernel's. A change within the
 * noise comes after all others. Without any, it is the first count. */
static struct count_pair largest_change(const struct count_page *view)
{
    struct count_pair largest = {.change = -1, .first = SIZE_MAX};

    for (size_t first = 0, i = 0; i < list_count(view->rows); i++) {
        const struct count_row *row = row_at(view, i);

        first = text_equal(row->event, row_at(view, first)->event) ? first : i;
        for (enum run_order order = 0; order < RUN_FIGURES && row->status == STATUS_OK; order++) {
            const double own = row->counts[order];
            const double other =
                view->has_baseline ? row->baseline[order] : count_of(row_at(view, first), order);
            const bool is_noise =
                !view->result->origin.simulated &&
                fabs(own - other) <= 2 * (own > other ? own - row->ci.counts[order].low
                                                      : row->ci.counts[order].high - own);
            const double change = count_row_change(row, order, other) * (is_noise ? 1e-9 : 1);
            const double lead = largest.row == row && largest.change > 0 ? COUNT_CHANGE_LEAST : 0;

            if (change > largest.change + lead)
                largest = (struct count_pair){row, order, other, change, first};
        }
    }
    return largest;
}

static const char *describe_one_kernel(const struct count_page *view)
{
    text_list counts LIST_AUTO = {0};

    LIST_FOR_EACH (row, view->result->counts) {
        if (row->status == STATUS_OK)
            list_add(counts, text_printf("%s %s", row->event, text_number(row->counts[RUN_FIRST])));
    }
    return text_printf("One run of %s counts %s.", row_at(view, 0)->kernel,
                       text_list_enumerate(counts, MOST_EVENTS_IN_FINDING));
}

static const char *describe_difference(const struct count_page *view, struct count_pair pair)
{
    static const char *const leads[RUN_FIGURES] = {"One run", "In the steady state, one run",
                                                   "In the mean, one run"};
    const double own = pair.row->counts[pair.order];
    const char *other = view->has_baseline ? "the baseline" : row_at(view, pair.first)->kernel;

    if (pair.change == 0)
        return text_printf("No count that could be compared differs from that of %s.", other);
    return text_printf(
        "%s of %s counts %s %s, against %s for %s%s.", leads[pair.order], pair.row->kernel,
        pair.row->event, text_number(own), text_number(pair.other), other,
        pair.other ? text_after(": a ratio of ", text_number(own / pair.other)) : "");
}

/* Of the row whose largest run lies farthest from its medians. */
static const char *describe_variation(const struct count_page *view)
{
    const struct count_row *most = NULL;

    LIST_FOR_EACH (row, view->result->counts) {
        if (row->varies.number > 0 && (!most || count_row_change(row, RUN_FIRST, row->max) >
                                                    count_row_change(most, RUN_FIRST, most->max)))
            most = row;
    }
    return most ? text_printf("The runs of %s differ: %s has a mean of %s, and reaches %s.",
                              most->kernel, most->event, text_number(most->counts[RUN_MEAN]),
                              text_number(most->max))
                : NULL;
}

static void draw_chart(const struct count_page *view, size_t first)
{
    const size_t end = next_event(view, first);
    const char *event = grid_event_title(&view->grid, row_at(view, first)->event);
    struct chart *chart = page_add_chart(view->page, CHART_GROUPED_BARS, event, "in one run", NULL);

    for (size_t i = first; i < end; i++)
        chart_add_category(chart, row_at(view, i)->kernel);
    chart_add_series(chart, "baseline's first run");
    for (size_t i = first; i < end; i++)
        chart_add_point(chart, (double)(i - first), row_at(view, i)->baseline[RUN_FIRST], false);
    for (enum run_order order = 0; order < RUN_ORDERS; order++) {
        chart_add_series(chart, run_order_titles[order]);
        for (size_t i = first; i < end; i++)
            chart_add_point(chart, (double)(i - first), count_of(row_at(view, i), order), false);
    }
}

/* Up, to a whole number or else to one digit. */
static double round_margin(double margin)
{
    const double unit = margin < 1 ? pow(10, floor(log10(margin))) : 1;

    return ceil(margin / unit) * unit;
}

static void add_figure(struct count_page *view, struct table *table, const struct count_row *row,
                       double number, struct interval interval)
{
    const double margin = interval_margin(interval, number);
    const bool locked = row->read == READ_LOCKED;

    view->grid.shows_interval |= margin > 0;
    view->grid.shows_locked |= locked;
    table_add_number(
        table, number,
        text_join(margin > 0 ? text_after(" +-", text_number(round_margin(margin))) : "", "",
                  locked ? MARK_LOCKED : ""));
}

/* A ratio that is missing beside counts has a count of 0 below it, or none. */
static void add_optional(struct count_page *view, struct table *table, const struct count_row *row,
                         double number, struct interval interval)
{
    view->grid.shows_missing |= isnan(number);
    if (isnan(number))
        table_add_cell(table, (struct cell){"n/a", .faint = true});
    else
        add_figure(view, table, row, number, interval);
}

static uint32_t baseline_columns(const struct count_page *view)
{
    return !view->has_baseline ? 0 : view->has_means ? RUN_FIGURES : RUN_ORDERS;
}

static void add_row(struct count_page *view, struct table *table, const struct count_row *row)
{
    static const struct count_row saved = {0};
    const struct interval none = {NAN, NAN};

    table_add_text(table, text_join(grid_event_title(&view->grid, row->event), ", ",
                                    view->has_kernels ? row->kernel : ""));
    for (enum run_order order = 0; order < RUN_ORDERS; order++)
        add_figure(view, table, row, count_of(row, order), row->ci.counts[order]);
    if (view->has_means) {
        add_optional(view, table, row, row->counts[RUN_MEAN], none);
        add_optional(view, table, row, row->max, none);
        table_add_text(table, row->varies.type != VALUE_FLAG ? ""
                              : row->varies.number           ? "yes"
                                                             : "no");
    }
    for (enum run_order order = 0; order < baseline_columns(view); order++)
        add_optional(view, table, &saved, row->baseline[order], none);
    if (view->has_ratios)
        add_optional(view, table, row, row->ratio, row->ci.ratio);
    if (view->has_gate)
        table_add_text(table, text_after("", gate_names[row->gate]));
}

static void draw_table(struct count_page *view)
{
    const double size = list_items(view->result->counts)->size;
    bool one_size = size > 0;

    LIST_FOR_EACH (row, view->result->counts)
        one_size &= row->size == size;

    struct table *table = page_add_table(
        view->page, text_join(text_join("Counts of one run", " of ",
                                        view->has_kernels ? "" : row_at(view, 0)->kernel),
                              ", with a buffer of ", one_size ? text_size(size) : ""));
    table_add_column(table, COLUMN_TEXT, view->has_kernels ? "event, kernel" : "event");
    for (enum run_order order = 0; order < RUN_ORDERS; order++)
        table_add_column(table, COLUMN_NUMBER, run_order_titles[order]);
    if (view->has_means) {
        table_add_column(table, COLUMN_NUMBER, "mean");
        table_add_column(table, COLUMN_NUMBER, "max");
        table_add_column(table, COLUMN_TEXT, "varies");
    }
    for (enum run_order order = 0; order < baseline_columns(view); order++)
        table_add_grouped_column(table, "baseline",
                                 (const char *[]){"first", "steady", "mean"}[order]);
    if (view->has_ratios)
        table_add_column(table, COLUMN_NUMBER, "ratio");
    if (view->has_gate)
        table_add_column(table, COLUMN_TEXT, "gate");
    LIST_FOR_EACH (row, view->rows)
        add_row(view, table, *row);
}

static void draw_legend(struct count_page *view)
{
    remark_list reasons LIST_AUTO = {0};

    page_add(view->page, BLOCK_ITEM,
             "first run: after the cache is prepared. steady state: straight after another run. "
             "Both are medians by direct rdpmc, with the reader and the call taken out.");
    if (view->has_means)
        page_add(view->page, BLOCK_ITEM,
                 "mean, max: over all runs. varies: the runs differ by more than layout and noise "
                 "explain.");
    if (view->has_ratios)
        page_add(view->page, BLOCK_ITEM,
                 "ratio: the first run divided by that of %s, unless that is 0.",
                 view->has_baseline ? view->result->options.baseline : row_at(view, 0)->kernel);
    grid_draw_marks(&view->grid, view->page);
    LIST_FOR_EACH (row, view->result->counts)
        list_add(reasons, {text_printf("%s of %s", row->event, row->kernel), row->reason.message});
    page_add_remarks(view->page, "Unavailable: ", reasons);
}

static bool mean_tells_more(const struct count_row *row)
{
    double changes[RUN_FIGURES];

    for (enum run_order order = 0; order < RUN_FIGURES; order++)
        changes[order] = count_row_change(row, order, row->baseline[order]);
    return row->varies.number > 0 ||
           changes[RUN_MEAN] > fmax(changes[RUN_FIRST], changes[RUN_STEADY]) +
                                   (row->gate >= GATE_GREW ? 1e-9 : COUNT_CHANGE_LEAST);
}

static void sort_by_event(struct count_page *view)
{
    g_autoptr(GHashTable) by_event =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

    LIST_FOR_EACH (row, view->result->counts) {
        if (!g_hash_table_contains(by_event, row->event)) {
            g_hash_table_insert(by_event, (char *)row->event, g_ptr_array_new());
            list_add(view->grid.events, row->event);
        }
        g_ptr_array_add(g_hash_table_lookup(by_event, row->event), row);
        view->has_kernels |= !text_equal(row->kernel, list_items(view->result->counts)->kernel);
        view->has_gate |= row->gate != GATE_NONE;
        view->has_means |= mean_tells_more(row);
    }
    LIST_FOR_EACH (event, view->grid.events) {
        const GPtrArray *rows = g_hash_table_lookup(by_event, *event);

        for (size_t i = 0; i < rows->len; i++)
            list_add(view->rows, rows->pdata[i]);
    }
}

static void draw(struct page *page, const struct result *result)
{
    struct count_page view = {page, grid_of(result), result,
                              .has_baseline = result->options.baseline != NULL};

    sort_by_event(&view);
    view.has_ratios = view.has_baseline || view.has_kernels;

    const struct count_pair largest = largest_change(&view);
    const size_t lead = largest.first;
    if (lead == SIZE_MAX) {
        page_add(page, BLOCK_FINDING, "Nothing could be measured.");
    } else {
        const char *counts = view.has_gate     ? NULL
                             : view.has_ratios ? describe_difference(&view, largest)
                                               : describe_one_kernel(&view);

        page_add(
            page, BLOCK_FINDING, "%s",
            text_join(text_join(result->finding, " ", counts), " ", describe_variation(&view)));
        draw_chart(&view, lead);
    }
    if (list_count(view.rows)) {
        draw_table(&view);
        draw_legend(&view);
    }
    for (size_t first = 0, charts = 1; first < list_count(view.rows) && charts < MOST_CHARTS;
         first = next_event(&view, first)) {
        if (first != lead) {
            draw_chart(&view, first);
            charts++;
        }
    }
    list_free(view.rows);
    grid_free(&view.grid);
}

static void list_figures(figure_list *figures, const struct result *result)
{
    for (enum run_order order = 0; order < RUN_FIGURES; order++) {
        LIST_FOR_EACH (row, result->counts) {
            struct value value = value_of_number(count_of(row, order));

            if (order == RUN_MEAN && isnan(value.number))
                continue;
            value.margin = interval_margin(row->ci.counts[order], value.number);
            list_add(*figures, grid_count_figure(result, order, row->kernel, row->event, value,
                                                 row->reason.message));
        }
    }
}

const struct view count_view = {"Counts by kernel", .draw = draw, list_figures};
