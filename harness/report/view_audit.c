/* The report of `audit`: for each region and event, what the API reported and what is true. */
#include "view.h"

#include "audit_details.h"

#define MOST_BARS 15
#define MOST_CHARTS 8
#define MOST_NAMES 4

static const char *const figure_names[AUDIT_FIGURES] = {"reported", "true", "overhead",
                                                        "pollution"};

static bool is_bounded(const struct audit_row *row, enum audit_figure figure)
{
    return row->lower_bound && (figure == AUDIT_REPORTED || figure == AUDIT_POLLUTION);
}

static bool starts_region(const struct result *result, const struct audit_row *row)
{
    return row == list_items(result->regions) || row->api != row[-1].api ||
           !text_equal(row->region, row[-1].region);
}

static const char *title_of(const struct audit_row *row)
{
    const char *calls =
        text_printf("%s call%s", text_number(row->calls), row->calls == 1 ? "" : "s");
    const char *threads =
        row->threads > 1 ? text_printf("%s threads", text_number(row->threads)) : "";
    const char *about =
        row->api ? text_join(text_join(audit_api_names[row->api], ", ", calls), " in ", threads)
                 : threads;

    return text_printf("%s%s", row->region, *about ? text_printf(" (%s)", about) : "");
}

static struct table *add_table(struct page *page, const struct audit_row *row)
{
    struct table *table = page_add_table(page, title_of(row));

    table_add_column(table, COLUMN_TEXT, "event");
    if (!row->api) {
        table_add_column(table, COLUMN_NUMBER, figure_names[AUDIT_TRUE]);
        return table;
    }
    for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++)
        table_add_grouped_column(table, "per call", figure_names[figure]);
    for (enum audit_figure figure = 0; figure <= AUDIT_TRUE; figure++)
        table_add_grouped_column(table, "all calls", figure_names[figure]);
    table_add_column(table, COLUMN_TEXT, "what to do");
    return table;
}

static void add_cells(struct table *table, const struct audit_row *row)
{
    table_add_text(table, row->event);
    if (!row->api) {
        table_add_number(table, row->totals[AUDIT_TRUE], "");
        return;
    }
    for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++)
        table_add_number(table, row->figures[figure],
                         is_bounded(row, figure) ? MARK_LOWER_BOUND : "");
    for (enum audit_figure figure = 0; figure <= AUDIT_TRUE; figure++)
        table_add_number(table, row->totals[figure],
                         is_bounded(row, figure) ? MARK_LOWER_BOUND : "");
    table_add_text(table, row->advice ? audit_advice_names[row->advice] : "");
}

/* What the medians hide. */
static void remark_on_calls(struct page *page, const struct audit_row *row)
{
    const char *text = "";

    if (row->true_max - row->true_min > fmax(AUDIT_NEGLIGIBLE_COUNT, row->true_min / 10))
        text = text_printf("A call's truth runs from %s to %s.", text_number(row->true_min),
                           text_number(row->true_max));
    if (row->wrong_calls > 0 && (row->wrong_calls < row->calls ||
                                 fabs(row->wrong_reported - row->figures[AUDIT_REPORTED]) >
                                     fmax(AUDIT_NEGLIGIBLE_COUNT, fabs(row->wrong_reported) / 10)))
        text = text_join(
            text, " ",
            text_printf("%s of the calls %s wrong; one reports %s where the truth is %s.",
                        row->wrong_calls == row->calls ? "All" : text_number(row->wrong_calls),
                        row->wrong_calls == 1 ? "is" : "are", text_number(row->wrong_reported),
                        text_number(row->wrong_true)));
    if (row->total_unseen > fmax(AUDIT_NEGLIGIBLE_COUNT * row->calls,
                                 row->totals[AUDIT_TRUE] * AUDIT_NEGLIGIBLE_PERCENT / 100))
        text = text_join(text, " ",
                         text_printf("Other threads made %s more, which the counters never saw.",
                                     text_number(row->total_unseen)));
    if (*text)
        page_add(page, BLOCK_ITEM, "%s: %s", row->event, text);
}

static void draw_regions(struct page *page, const struct result *result)
{
    const struct audit_row *const end = list_items(result->regions) + list_count(result->regions);

    for (const struct audit_row *first = list_items(result->regions), *row = first; row < end;
         first = row) {
        struct table *table = add_table(page, first);

        do
            add_cells(table, row++);
        while (row < end && !starts_region(result, row));
        for (; first < row; first++)
            remark_on_calls(page, first);
    }
}

static int by_falling_error(const void *first, const void *second)
{
    const double *a = ((const struct audit_row *)first)->figures;
    const double *b = ((const struct audit_row *)second)->figures;
    const double lead = b[AUDIT_REPORTED] - b[AUDIT_TRUE] - (a[AUDIT_REPORTED] - a[AUDIT_TRUE]);

    return (lead > 0) - (lead < 0);
}

static void draw_chart(struct page *page, const struct result *result, const char *event)
{
    audit_rows rows LIST_AUTO = {0};

    LIST_FOR_EACH (row, result->regions) {
        if (row->status == STATUS_OK && text_equal(row->event, event))
            list_add(rows, *row);
    }
    g_array_sort(rows.array, by_falling_error);

    const size_t count = list_count(rows), shown = MIN(count, MOST_BARS);
    struct chart *chart = page_add_chart(
        page, CHART_STACKED_BARS,
        text_printf("What the reported %s is made of%s", event,
                    count > shown ? text_printf(" (the worst %zu of %zu regions)", shown, count)
                                  : ""),
        "count per call", NULL);
    for (size_t i = 0; i < shown; i++)
        chart_add_category(chart, list_items(rows)[i].region);
    for (enum audit_figure figure = AUDIT_TRUE; figure < AUDIT_FIGURES; figure++) {
        chart_add_judged_series(chart, figure_names[figure],
                                figure == AUDIT_TRUE       ? TONE_GOOD
                                : figure == AUDIT_OVERHEAD ? TONE_POOR
                                                           : TONE_BAD);
        for (size_t i = 0; i < shown; i++)
            chart_add_point(chart, (double)i, list_items(rows)[i].figures[figure],
                            is_bounded(&list_items(rows)[i], figure));
    }
}

/* Those with pollution come first. */
static void draw_charts(struct page *page, const struct result *result)
{
    text_list events LIST_AUTO = {0};

    for (uint32_t round = 0; round < 2; round++) {
        LIST_FOR_EACH (row, result->regions) {
            if (row->status == STATUS_OK && row->api &&
                (round || row->figures[AUDIT_POLLUTION] > 0))
                list_add(events, row->event);
        }
    }
    text_list_distinct(&events);
    for (size_t i = 0; i < MIN(list_count(events), MOST_CHARTS); i++)
        draw_chart(page, result, list_items(events)[i]);
}

static void draw_legend(struct page *page, const struct result *result)
{
    remark_list unavailable LIST_AUTO = {0}, remarks LIST_AUTO = {0};
    text_list libraries LIST_AUTO = {0};
    bool has_bounds = false, has_calls = false;

    LIST_FOR_EACH (row, result->regions) {
        const char *name = text_join(row->event, " in ", row->region);

        has_bounds |= row->lower_bound;
        list_add(libraries, row->library);
        if (row->reason)
            list_add(unavailable, {name, row->reason});
        if (row->rounded)
            list_add(remarks, {name, "the calls differ so much that the medians are rounded, by at "
                                     "most 0.2%; the totals are exact"});
        if (row->foreign_calls > 0 && !row->reason)
            list_add(remarks, {name, "the API's own work cannot explain the count of some calls; "
                                     "the reported total includes them"});
        has_calls |= row->api != API_NONE;
    }
    if (has_calls)
        page_add(page, BLOCK_ITEM,
                 "The figures per call are medians. true: the count in caches that the API never "
                 "touched. overhead: the API's own events. pollution: reported - true - overhead, "
                 "which are misses on lines that the API evicted.");
    if (has_bounds)
        page_add(page, BLOCK_ITEM, "%s", LOWER_BOUND_LEGEND);
    page_add_remarks(page, "Unavailable: ", unavailable);
    page_add_remarks(page, "", remarks);
    text_list_distinct(&libraries);
    if (list_count(libraries))
        page_add(page, BLOCK_ITEM, "The API's code is in %s.", text_list_join(libraries, " and "));
}

/* The finding has the first piece of advice. */
static void draw_lead(struct page *page, const struct result *result)
{
    page_add(page, BLOCK_FINDING, "%s", result->finding ? result->finding : "");
    if (list_count(result->advice) > 1) {
        page_add(page, BLOCK_HEADING, "What to do");
        LIST_FOR_EACH (advice, result->advice)
            page_add(page, BLOCK_ITEM, "%s, for %s: %s",
                     advice->advice ? audit_advice_names[advice->advice] : "no remedy",
                     text_list_enumerate(advice->regions, MOST_NAMES),
                     advice == list_items(result->advice) ? "as above."
                                                          : text_after("", advice->text));
    }
    if (list_count(result->unjudged))
        page_add(page, BLOCK_HEADING, "Not judged");
    LIST_FOR_EACH (row, result->unjudged)
        page_add(page, BLOCK_ITEM, "%s, %s time%s: %s.", text_after("", row->name),
                 text_number(row->calls), row->calls == 1 ? "" : "s", text_after("", row->reason));
}

static void draw(struct page *page, const struct result *result)
{
    audit_draw_gate(page, result);
    draw_regions(page, result);
    audit_draw_threads(page, result);
    audit_draw_misses(page, result);
    draw_charts(page, result);
    page_add(page, BLOCK_HEADING, "About the figures");
    draw_legend(page, result);
}

static void list_figures(figure_list *figures, const struct result *result)
{
    for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++) {
        LIST_FOR_EACH (row, result->regions) {
            struct value value = value_of_number(row->figures[figure]);

            value.lower_bound = is_bounded(row, figure);
            list_add(*figures, {figure <= AUDIT_TRUE ? FIGURE_HEADLINE : FIGURE_DETAIL,
                                text_join(figure_names[figure], ", ", "per call"),
                                text_printf("%s in %s%s", row->event, row->region,
                                            text_after(", ", audit_api_names[row->api])),
                                value, row->reason, .negligible = AUDIT_NEGLIGIBLE_COUNT});
        }
    }
}

const struct view audit_view = {"How wrong this program's counts are", .draw = draw, list_figures,
                                draw_lead};
