/* The report of `timing`: what each call costs the real CPU, beside the controls. */
#include "view.h"

#define SYSTEM_CALL_CONTROL "getppid"
#define NEGLIGIBLE 10

/* The clock cannot resolve less than a tenth of a nanosecond or of a line. */
static struct value estimate_of(const struct timing_row *row, double number,
                                struct interval interval)
{
    struct value value = value_of_number(row->status == STATUS_OK ? round(number * 10) / 10 : NAN);

    value.margin = value.type == VALUE_NUMBER ? interval_margin(interval, number) : 0;
    return value;
}

static struct value ns_of(const struct timing_row *row)
{
    return estimate_of(row, row->ns, row->ns_ci);
}

static struct value lines_of(const struct timing_row *row)
{
    return row->saturated ? value_of_text("saturated")
                          : estimate_of(row, row->lines, row->lines_ci);
}

bool timing_counts_lines(const struct result *timing)
{
    if (!timing)
        return false;
    LIST_FOR_EACH (row, timing->calls) {
        if (!row->control && lines_of(row).type == VALUE_NUMBER)
            return true;
    }
    return false;
}

static void add_estimate(struct table *table, struct value value)
{
    if (value.type == VALUE_TEXT)
        table_add_text(table, value.text);
    else if (value.type == VALUE_NULL)
        table_add_number(table, NAN, "");
    else
        table_add_cell(table,
                       (struct cell){text_tenths(value.number),
                                     value.margin > 0
                                         ? text_after(" +-", text_tenths(fmax(value.margin, 0.1)))
                                         : "",
                                     false});
}

static void add_rows(struct table *table, const struct result *result, bool controls)
{
    LIST_FOR_EACH (row, result->calls) {
        if (row->control != controls)
            continue;
        table_add_text(table, text_join(row->call, " ", controls ? "(control)" : ""));
        add_estimate(table, ns_of(row));
        add_estimate(table, lines_of(row));
    }
}

static void draw_finding(struct page *page, const struct result *result)
{
    const struct timing_row *fastest = NULL, *slowest = NULL;
    size_t calls = 0, saturated = 0;
    bool control_saturated = false;
    const char *damage = "";

    LIST_FOR_EACH (row, result->calls) {
        control_saturated |= text_equal(row->call, SYSTEM_CALL_CONTROL) && row->saturated;
        if (row->control || isnan(ns_of(row).number))
            continue;
        calls++;
        saturated += row->saturated;
        if (!fastest || row->ns < fastest->ns)
            fastest = row;
        if (!slowest || row->ns > slowest->ns)
            slowest = row;
    }
    if (!fastest)
        return;
    if (saturated > 0)
        damage = text_printf(" %zu of %zu lose%s more of the L1 than can be measured%s.", saturated,
                             calls, saturated == 1 ? "s" : "",
                             control_saturated ? ", as even a bare system call does here" : "");
    page_add(page, BLOCK_FINDING, "A call takes from %s ns (%s) to %s ns (%s).%s",
             text_number(round(fastest->ns)), fastest->call, text_number(round(slowest->ns)),
             slowest->call, damage);
}

static void draw_chart(struct page *page, const struct result *result)
{
    struct chart *chart = page_add_chart(page, CHART_STACKED_BARS, "Time per call",
                                         "nanoseconds (logarithmic)", NULL);

    chart->logarithmic = true;
    chart_add_series(chart, "");
    LIST_FOR_EACH (row, result->calls) {
        if (row->control && !text_equal(row->call, SYSTEM_CALL_CONTROL))
            continue;
        chart_add_point(chart, (double)list_count(chart->categories), round(ns_of(row).number),
                        false);
        chart_add_category(chart, row->call);
    }
}

static void draw(struct page *page, const struct result *result)
{
    remark_list reasons LIST_AUTO = {0}, notes LIST_AUTO = {0};

    draw_finding(page, result);
    draw_chart(page, result);

    struct table *table = page_add_table(page, NULL);
    table_add_column(table, COLUMN_TEXT, "call");
    table_add_column(table, COLUMN_NUMBER, "ns per call");
    table_add_column(table, COLUMN_NUMBER, "L1 lines lost");
    add_rows(table, result, false);
    add_rows(table, result, true);

    LIST_FOR_EACH (row, result->calls) {
        list_add(reasons, {row->call, row->reason});
        list_add(notes, {row->call, row->note});
    }
    page_add_remarks(page, "Unavailable for ", reasons);
    page_add_remarks(page, "", notes);
    page_add(
        page, BLOCK_ITEM,
        "Controls check the measurement: none should lose 0 lines, and evict-N should lose N.");
    page_add(
        page, BLOCK_ITEM,
        "saturated: more lines than the calibration reaches. +-N: the 95%% confidence interval.");
}

static void list_figures(figure_list *figures, const struct result *result)
{
    LIST_FOR_EACH (row, result->calls)
        list_add(*figures, {FIGURE_HEADLINE, "Nanoseconds per call", row->call, ns_of(row),
                            row->reason, .negligible = NEGLIGIBLE});
    LIST_FOR_EACH (row, result->calls)
        list_add(*figures, {FIGURE_HEADLINE, "L1 lines lost", row->call, lines_of(row), row->reason,
                            .negligible = NEGLIGIBLE});
}

const struct view timing_view = {"Time and L1 lines lost per call", draw, list_figures};
