/* The answer that a run leads with. */
#include "summary.h"

#include "view.h"

#define SUMMARY_COLUMNS 4

struct summary_column {
    const char *title, *event;
    enum quantity quantity;
};

/* Higher is better. Whether a row has errors to show outweighs what they are about. */
static int merit(const struct grid *grid, const struct run_row *row)
{
    int score = 0;

    if (!isnan(run_row_figure(row, QUANTITY_M1)))
        score += 200;
    if (!isnan(run_row_figure(row, QUANTITY_ERROR_RAW)))
        score += 100;
    if (row->formula)
        score -= 10;
    else if (grid_event_is(grid, row->event, "L1D_LOAD_MISS"))
        score += 30;
    else if (grid_event_is(grid, row->event, "L1D_REPLACEMENT"))
        score += 20;
    else if (!grid_event_is(grid, row->event, "INSTRUCTIONS"))
        score += 10;
    return score + (text_equal(row->kernel, "hot-loads") ? 2 : !text_equal(row->kernel, "empty"));
}

struct summary summary_of(struct grid *grid)
{
    const struct run_row *best = list_items(grid->result->rows);
    struct summary summary = {.grid = grid};
    int best_merit = -1;

    LIST_FOR_EACH (row, grid->result->rows) {
        const int score = merit(grid, row);

        if (score > best_merit) {
            best = row;
            best_merit = score;
        }
        if (!summary.instructions && !isnan(run_row_figure(row, QUANTITY_OVERHEAD)) &&
            grid_event_is(grid, row->event, "INSTRUCTIONS"))
            summary.instructions = row->event;
    }
    summary.kernel = best->kernel;
    summary.event = best->event;
    summary.example = isnan(run_row_figure(best, QUANTITY_M1)) ? NULL : best;
    summary.place = text_join(best->kernel, " at ",
                              summary.example && best->size > 0 ? text_size(best->size) : "");
    summary.subject = text_printf("%s on %s", grid_event_title(grid, best->event), summary.place);
    summary.is_usual =
        text_equal(best->kernel, "hot-loads") && grid_event_is(grid, best->event, "L1D_LOAD_MISS");
    summary.has_errors = !summary.example || !isnan(run_row_figure(best, QUANTITY_ERROR_RAW));
    summary.has_two_copies = !best->first_run_differs;
    return summary;
}

const struct run_row *summary_row(const struct summary *summary, const char *method)
{
    return grid_row(summary->grid, method, summary->kernel, summary->event);
}

static struct summary_column column_at(const struct summary *summary, size_t place)
{
    const char *event = summary->event;
    const struct summary_column errors[] = {
        {summary->is_usual ? "false L1 misses" : "error of a plain read", event,
         QUANTITY_ERROR_RAW},
        {"error left after empty block", event, QUANTITY_ERROR_EMPTY},
        {"error left after two-copies", event, QUANTITY_ERROR_TWO_COPIES}};
    const struct summary_column counts[] = {{"count by a plain read", event, QUANTITY_M1},
                                            {"pollution", event, QUANTITY_POLLUTION},
                                            {"count by two-copies", event, QUANTITY_TWO_COPIES}};

    if (place > 0)
        return summary->has_errors ? errors[place - 1] : counts[place - 1];
    if (summary->instructions)
        return (struct summary_column){"instructions added", summary->instructions,
                                       QUANTITY_OVERHEAD};
    return (struct summary_column){"counted in an empty block", event, QUANTITY_OVERHEAD};
}

/* The rows whose figure lies nearest to zero and farthest from it; NULL if none has it. */
struct extremes {
    const struct run_row *least, *most;
};

static double magnitude(const struct run_row *row, enum quantity quantity)
{
    return fabs(run_row_figure(row, quantity));
}

/* The complete figures come first, so a lower bound is the nearest only among its like. */
static struct extremes find_extremes(const struct summary *summary, enum quantity quantity)
{
    struct extremes found = {NULL, NULL};

    LIST_FOR_EACH (method, summary->grid->methods) {
        const struct run_row *row = summary_row(summary, *method);
        const double size = magnitude(row, quantity);

        if (isnan(size))
            continue;
        if (!found.least || (size < magnitude(found.least, quantity) &&
                             row->lower_bound == found.least->lower_bound))
            found.least = row;
        if (!found.most || size > magnitude(found.most, quantity))
            found.most = row;
    }
    return found;
}

static const char *figure_text(const struct run_row *row, enum quantity quantity)
{
    return text_join(run_row_is_bounded(row, quantity) ? "at least" : "", " ",
                     text_number(run_row_figure(row, quantity)));
}

/* "0 (rdpmc) to 551 (likwid)" */
static const char *spread(const struct summary *summary, enum quantity quantity)
{
    const struct extremes found = find_extremes(summary, quantity);

    if (!found.least)
        return "an unknown amount";
    if (found.least == found.most)
        return figure_text(found.least, quantity);
    return text_printf("%s (%s) to %s (%s)", figure_text(found.least, quantity),
                       found.least->method, figure_text(found.most, quantity), found.most->method);
}

/* "up to 551 (likwid)" */
static const char *remainder_of(const struct summary *summary, enum quantity quantity)
{
    const struct extremes found = find_extremes(summary, quantity);
    const bool bounded = run_row_is_bounded(found.most, quantity);

    if (magnitude(found.most, quantity) == 0 && !bounded)
        return "none";
    if (found.least == found.most)
        return spread(summary, quantity);
    return text_printf("up to %s%s (%s)", text_number(magnitude(found.most, quantity)),
                       bounded ? " or more" : "", found.most->method);
}

static void draw_finding(struct page *page, const struct summary *summary)
{
    const double reference = run_row_figure(summary->example, QUANTITY_REFERENCE);

    if (!summary->example)
        page_add(page, BLOCK_FINDING, "Nothing could be measured.");
    else if (isnan(reference))
        page_add(page, BLOCK_FINDING, "For %s, a plain read counts %s, and two-copies %s.",
                 summary->subject, spread(summary, QUANTITY_M1),
                 spread(summary, QUANTITY_TWO_COPIES));
    else if (summary->example->first_run_differs)
        page_add(page, BLOCK_FINDING,
                 "%s is, by direct rdpmc, %s in its first run. A plain read is off by %s. Of that "
                 "error, subtracting an empty block leaves %s.",
                 summary->subject, text_number(reference), spread(summary, QUANTITY_ERROR_RAW),
                 remainder_of(summary, QUANTITY_ERROR_EMPTY));
    else
        page_add(page, BLOCK_FINDING,
                 "%s %s %s. A plain read is off by %s. Of that error, subtracting an empty block "
                 "leaves %s, and two-copies leaves %s.",
                 summary->subject,
                 summary->example->reference_kind == REFERENCE_RDPMC ? "is, by direct rdpmc,"
                                                                     : "should count",
                 text_number(reference), spread(summary, QUANTITY_ERROR_RAW),
                 remainder_of(summary, QUANTITY_ERROR_EMPTY),
                 remainder_of(summary, QUANTITY_ERROR_TWO_COPIES));
}

static void add_series(struct chart *chart, const struct summary *summary, const char *name,
                       const char *event, enum quantity quantity)
{
    double category = 0;

    chart_add_series(chart, name);
    LIST_FOR_EACH (method, summary->grid->methods) {
        const struct run_row *row = grid_row(summary->grid, *method, summary->kernel, event);

        chart_add_point(chart, category++, run_row_figure(row, quantity),
                        run_row_is_bounded(row, quantity));
    }
}

static struct chart *add_bars(struct page *page, const struct summary *summary, const char *title,
                              const char *unit)
{
    struct chart *chart = page_add_chart(page, CHART_STACKED_BARS, title, unit, NULL);

    LIST_FOR_EACH (method, summary->grid->methods)
        chart_add_category(chart, *method);
    return chart;
}

static void draw_charts(struct page *page, const struct summary *summary)
{
    struct chart *chart =
        add_bars(page, summary, text_after("What each method adds: ", summary->subject),
                 summary->is_usual ? "false L1 misses" : "events added");

    /* The three add up to the error of a plain read. */
    add_series(chart, summary, "overhead", summary->event, QUANTITY_OVERHEAD);
    add_series(chart, summary, "pollution", summary->event, QUANTITY_POLLUTION);
    if (summary->has_two_copies && magnitude(find_extremes(summary, QUANTITY_ERROR_TWO_COPIES).most,
                                             QUANTITY_ERROR_TWO_COPIES) > 0)
        add_series(chart, summary, "left by two-copies", summary->event, QUANTITY_ERROR_TWO_COPIES);
    if (summary->instructions && !text_equal(summary->instructions, summary->event)) {
        chart = add_bars(page, summary, "Instructions that each method adds to a window",
                         "instructions (logarithmic)");
        chart->logarithmic = true;
        add_series(chart, summary, "", summary->instructions, QUANTITY_OVERHEAD);
    }
}

static void draw_caveats(struct page *page, const struct summary *summary)
{
    const struct result *result = summary->grid->result;
    const struct event_description *own = grid_description(summary->grid, summary->event);
    const char *timings = timing_counts_lines(result->timing)
                              ? ": see the real timings at the end"
                              : "; the command timing shows the real cost";
    const char *syscalls = "";
    size_t together = 0;

    LIST_FOR_EACH (event, result->events)
        together += own && event->pass == own->pass;
    LIST_FOR_EACH (method, summary->grid->methods) {
        const struct run_row *row = summary_row(summary, *method);

        if (row && row->status == STATUS_OK && row->syscalls > 0)
            syscalls =
                text_join(syscalls, ", ", text_join(*method, " ", text_number(row->syscalls)));
    }
    if (!summary->is_usual)
        page_add(page, BLOCK_ITEM,
                 "This run has no errors for L1D_LOAD_MISS on hot-loads, so the summary shows %s "
                 "instead.",
                 summary->subject);
    if (!summary->instructions)
        page_add(page, BLOCK_ITEM,
                 "INSTRUCTIONS was not counted, so the first figure is the overhead in %s.",
                 summary->event);
    if (together > 1)
        page_add(page, BLOCK_ITEM, "Each window read %zu events together; fewer cost less.",
                 together);
    if (*syscalls)
        page_add(page, BLOCK_ITEM, "System calls in a window: %s.", syscalls);
    if (summary->grid->shows_bound)
        page_add(page, BLOCK_ITEM,
                 LOWER_BOUND_LEGEND " Do not rank such a figure against the others%s.", timings);
    /* A file from version 1.0 does not say which methods make any. */
    else if (result->origin.simulated && isnan(summary->example->syscalls))
        page_add(page, BLOCK_ITEM,
                 "A method that makes system calls looks cheaper here than it is%s.", timings);
}

void summary_draw(struct page *page, const struct summary *summary)
{
    struct grid *grid = summary->grid;

    draw_finding(page, summary);
    grid_draw_first_runs(grid, page);
    draw_charts(page, summary);

    struct table *table = page_add_table(page, text_after("Summary: ", summary->subject));
    table_add_column(table, COLUMN_TEXT, "method");
    for (size_t c = 0; c < SUMMARY_COLUMNS; c++)
        table_add_column(table, COLUMN_NUMBER, column_at(summary, c).title);
    LIST_FOR_EACH (method, grid->methods) {
        table_add_text(table, *method);
        for (size_t c = 0; c < SUMMARY_COLUMNS; c++) {
            const struct summary_column column = column_at(summary, c);

            grid_add_figure(grid, table, grid_row(grid, *method, summary->kernel, column.event),
                            column.quantity, false);
        }
    }
    if (summary->example)
        draw_caveats(page, summary);
}

void summary_list_figures(figure_list *figures, const struct summary *summary)
{
    static const size_t order[SUMMARY_COLUMNS] = {1, 0, 2, 3}; /* the first topic is charted */

    for (size_t c = 0; c < SUMMARY_COLUMNS; c++) {
        const struct summary_column column = column_at(summary, order[c]);
        /* Without the size: hosts with different L1 caches are to stand side by side. */
        const char *topic =
            text_printf("%s on %s: %s", column.event, summary->kernel, column.title);

        LIST_FOR_EACH (method, summary->grid->methods)
            list_add(*figures,
                     grid_figure(grid_row(summary->grid, *method, summary->kernel, column.event),
                                 column.quantity, topic, *method));
    }
}
