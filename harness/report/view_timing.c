/* The report of `timing`: what each call costs the real CPU, beside the controls. */
#include "view.h"

#include "timing_cells.h"

#define SYSTEM_CALL_CONTROL "getppid"
#define MARK_STAND_IN "*"
#define NEGLIGIBLE 10

/* A column is left out if no row has its figure. */
static const struct timing_column {
    const char *title, *topic;
    struct value (*of)(const struct timing_row *row);
} columns[] = {
    {"ns per call", "Nanoseconds per call", timing_ns},
    {"false misses", "False misses, by the clock", timing_false_misses},
    {"counted misses", "False misses, counted", timing_counted_misses},
    {"L1 lines lost", "L1 lines lost", timing_lines},
};

static bool has_column(const struct result *result, const struct timing_column *column)
{
    LIST_FOR_EACH (row, result->calls) {
        if (column->of(row).type != VALUE_NULL)
            return true;
    }
    return column == columns;
}

bool timing_shows_damage(const struct result *timing)
{
    if (!timing)
        return false;
    LIST_FOR_EACH (row, timing->calls) {
        if (!row->control && timing_lines(row).type == VALUE_NUMBER)
            return true;
    }
    return timing_has_false_misses(timing);
}

/* A control has only the figures that it checks. */
static void add_rows(struct table *table, const struct result *result, bool controls)
{
    LIST_FOR_EACH (row, result->calls) {
        if (row->control != controls)
            continue;
        table_add_text(table, text_printf("%s%s%s", row->call, controls ? " (control)" : "",
                                          row->stand_in ? MARK_STAND_IN : ""));
        for (const struct timing_column *c = columns; c < columns + G_N_ELEMENTS(columns); c++) {
            if (!has_column(result, c))
                continue;
            if (controls && !row->reason && c->of(row).type == VALUE_NULL)
                table_add_text(table, "");
            else
                table_add_cell(table, timing_cell(c->of(row), false));
        }
    }
}

static void draw_finding(struct page *page, const struct result *result)
{
    const struct timing_row *fastest = NULL, *slowest = NULL;
    const char *times = "";

    LIST_FOR_EACH (row, result->calls) {
        if (row->control || isnan(timing_ns(row).number))
            continue;
        if (!fastest || row->ns < fastest->ns)
            fastest = row;
        if (!slowest || row->ns > slowest->ns)
            slowest = row;
    }
    if (fastest && fastest == slowest)
        times = text_printf("A call takes %s ns.", text_number(round(fastest->ns)));
    else if (fastest)
        times = text_printf("A call takes from %s ns (%s) to %s ns (%s).",
                            text_number(round(fastest->ns)), fastest->call,
                            text_number(round(slowest->ns)), slowest->call);
    page_add(page, BLOCK_FINDING, "%s", text_join(timing_misses_finding(result), " ", times));
}

static void draw_time_chart(struct page *page, const struct result *result)
{
    struct chart *chart = page_add_chart(page, CHART_STACKED_BARS, "Time per call",
                                         "nanoseconds (logarithmic)", NULL);

    chart->logarithmic = true;
    chart_add_series(chart, "");
    LIST_FOR_EACH (row, result->calls) {
        if (row->control && !text_equal(row->call, SYSTEM_CALL_CONTROL))
            continue;
        chart_add_point(chart, (double)list_count(chart->categories), round(timing_ns(row).number),
                        false);
        chart_add_category(chart, row->call);
    }
}

static void draw_legend(struct page *page, const struct result *result)
{
    remark_list reasons LIST_AUTO = {0}, notes LIST_AUTO = {0};
    bool has_stand_in = false, has_misses = false;

    LIST_FOR_EACH (row, result->calls) {
        list_add(reasons, {row->call, row->reason});
        list_add(notes, {row->call, row->note});
        has_stand_in |= row->stand_in;
        has_misses |= !isnan(row->false_misses);
    }
    page_add_remarks(page, "Unavailable for ", reasons);
    page_add_remarks(page, "", notes);
    if (has_stand_in)
        page_add(page, BLOCK_ITEM, MARK_STAND_IN ": " STAND_IN_LEGEND);
    if (has_misses)
        page_add(page, BLOCK_ITEM,
                 "False misses are those of a forward chase after the call. In a full L1, one lost "
                 "line makes every line of its set miss. So sets-16, which loads a line into 16 "
                 "sets, should cost 16 times the L1's ways; and none, an empty function, costs "
                 "at least one set for its return address.");
    page_add(page, BLOCK_ITEM,
             "Controls check the measurement: none should lose 0 lines, and evict-N should lose N. "
             "+-N: the 95%% confidence interval.");
}

static void draw(struct page *page, const struct result *result)
{
    draw_finding(page, result);
    timing_draw_misses_chart(page, result);
    draw_time_chart(page, result);

    struct table *table = page_add_table(page, NULL);
    table_add_column(table, COLUMN_TEXT, "call");
    for (const struct timing_column *c = columns; c < columns + G_N_ELEMENTS(columns); c++) {
        if (has_column(result, c))
            table_add_column(table, COLUMN_NUMBER, c->title);
    }
    add_rows(table, result, false);
    add_rows(table, result, true);
    draw_legend(page, result);
}

static void list_figures(figure_list *figures, const struct result *result)
{
    for (const struct timing_column *c = columns; c < columns + G_N_ELEMENTS(columns); c++) {
        LIST_FOR_EACH (row, result->calls) {
            struct value value = c->of(row);

            /* "all 512" is to be compared with 490. */
            if (c->of == timing_false_misses && value.type == VALUE_TEXT)
                value.type = VALUE_NUMBER;
            if (has_column(result, c) && (value.type != VALUE_NULL || row->reason))
                list_add(*figures, {FIGURE_HEADLINE, c->topic, row->call, value, row->reason,
                                    .negligible = NEGLIGIBLE});
        }
    }
}

const struct view timing_view = {"Time and false misses per call", .draw = draw, list_figures};
