/* The report of `timing`: what each call costs the real CPU, beside the controls. */
#include <math.h>

#include "document.h"
#include "remarks.h"
#include "text.h"
#include "view.h"

/* The clock cannot resolve less than a tenth of a nanosecond or of a line. */
static double rounded(double number)
{
    return round(number * 10) / 10;
}

static void add_estimate(struct table *table, const json_t *row, const char *key,
                         const char *interval_key)
{
    const double number = row_number(row, key);
    const double margin = interval_margin(json_object_get(row, interval_key), number);
    const char *mark =
        arena_printf(table->arena, " +-%s", text_tenths(table->arena, fmax(margin, 0.1)));

    if (isnan(number))
        table_add_number(table, number, "");
    else
        table_add_cell(
            table, (struct cell){text_tenths(table->arena, number), margin > 0 ? mark : "", false});
}

static void add_rows(struct table *table, const json_t *rows, bool controls)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        if (field_flag(row, "control") != controls)
            continue;
        table_add_text(table, arena_join(table->arena, field_text(row, "call"), " ",
                                         controls ? "(control)" : ""));
        add_estimate(table, row, "ns", "ns_ci");
        if (field_flag(row, "saturated"))
            table_add_text(table, "saturated");
        else
            add_estimate(table, row, "lines", "lines_ci");
    }
}

static void draw_finding(struct page *page, const json_t *rows)
{
    struct arena *arena = &page->arena;
    const json_t *fastest = NULL, *slowest = NULL;
    size_t calls = 0, saturated = 0, i;
    bool control_saturated = false;
    const char *damage = "";
    json_t *row;

    json_array_foreach (rows, i, row) {
        const double ns = row_number(row, "ns");

        control_saturated |= field_equals(row, "call", "getppid") && field_flag(row, "saturated");
        if (field_flag(row, "control") || isnan(ns))
            continue;
        calls++;
        saturated += field_flag(row, "saturated");
        if (!fastest || ns < row_number(fastest, "ns"))
            fastest = row;
        if (!slowest || ns > row_number(slowest, "ns"))
            slowest = row;
    }
    if (!fastest)
        return;
    if (saturated > 0)
        damage = arena_printf(arena, " %zu of %zu lose%s more of the L1 than can be measured%s.",
                              saturated, calls, saturated == 1 ? "s" : "",
                              control_saturated ? ", as even a bare system call does here" : "");
    page_add(page, BLOCK_FINDING, "A call takes from %s ns (%s) to %s ns (%s).%s",
             text_number(arena, round(row_number(fastest, "ns"))), field_text(fastest, "call"),
             text_number(arena, round(row_number(slowest, "ns"))), field_text(slowest, "call"),
             damage);
}

static void draw_chart(struct page *page, const json_t *rows)
{
    struct chart *chart = page_add_chart(page, CHART_STACKED_BARS, "Time per call",
                                         "nanoseconds (logarithmic)", NULL);
    json_t *row;
    size_t i;

    chart->logarithmic = true;
    chart_add_series(chart, "");
    json_array_foreach (rows, i, row) {
        if (field_flag(row, "control") && !field_equals(row, "call", "getppid"))
            continue;
        chart_add_point(chart, (double)chart->category_count, round(row_number(row, "ns")), false);
        chart_add_category(chart, field_text(row, "call"));
    }
}

static void draw(struct page *page, const json_t *document)
{
    const json_t *rows = json_object_get(document, "results");

    draw_finding(page, rows);
    draw_chart(page, rows);

    struct table *table = page_add_table(page, NULL);
    table_add_column(table, COLUMN_TEXT, "call");
    table_add_column(table, COLUMN_NUMBER, "ns per call");
    table_add_column(table, COLUMN_NUMBER, "L1 lines lost");
    add_rows(table, rows, false);
    add_rows(table, rows, true);

    remarks_draw(page, rows, "Unavailable for ", "call", "reason");
    remarks_draw(page, rows, "", "call", "note");
    page_add(
        page, BLOCK_ITEM,
        "Controls check the measurement: none should lose 0 lines, and evict-N should lose N.");
    page_add(page, BLOCK_ITEM,
             "saturated: more lines than the calibration reaches. +-N: the 95%% confidence "
             "interval.");
}

static void digest_rows(struct digest *digest, const json_t *document)
{
    static const struct {
        const char *topic, *key, *interval_key;
        bool saturates;
    } figures[] = {
        {"Nanoseconds per call", "ns", "ns_ci", false},
        {"L1 lines lost", "lines", "lines_ci", true},
    };
    json_t *row;
    size_t i;

    for (size_t f = 0; f < sizeof figures / sizeof *figures; f++) {
        json_array_foreach (json_object_get(document, "results"), i, row) {
            const double number = rounded(row_number(row, figures[f].key));
            const bool saturated = figures[f].saturates && field_flag(row, "saturated");

            digest_add(digest,
                       (struct figure){
                           .role = FIGURE_HEADLINE,
                           .topic = figures[f].topic,
                           .label = arena_printf(&digest->arena, "%s", field_text(row, "call")),
                           .text = saturated ? "saturated" : NULL,
                           .number = number,
                           .reason = field_text(row, "reason"),
                           .margin = interval_margin(json_object_get(row, figures[f].interval_key),
                                                     row_number(row, figures[f].key)),
                           .negligible = 10,
                       });
        }
    }
}

const struct view timing_view = {
    .title = "Time and L1 lines lost per call",
    .draw = draw,
    .digest = digest_rows,
    .name_fields = (const char *const[]){"call", NULL},
    .number_fields = (const char *const[]){"ns", "lines", NULL},
};
