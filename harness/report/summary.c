/* The answer that a run leads with. */
#include "summary.h"

#include "timing_cells.h"
#include "view.h"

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
    if (summary.is_usual && timing_has_false_misses(grid->result->timing) &&
        !grid->result->timing->origin.emulated)
        summary.real = grid->result->timing;
    return summary;
}

const struct run_row *summary_row(const struct summary *summary, const char *method)
{
    return grid_row(summary->grid, method, summary->kernel, summary->event);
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
                 "%s%s %s %s. A plain read is off by %s. Of that error, subtracting an empty block "
                 "leaves %s, and two-copies leaves %s.",
                 summary->real ? "In the simulation, " : "", summary->subject,
                 summary->example->reference_kind == REFERENCE_RDPMC ? "is, by direct rdpmc,"
                                                                     : "should count",
                 text_number(reference), spread(summary, QUANTITY_ERROR_RAW),
                 remainder_of(summary, QUANTITY_ERROR_EMPTY),
                 remainder_of(summary, QUANTITY_ERROR_TWO_COPIES));
}

static void add_series(struct chart *chart, const struct summary *summary, const char *name,
                       const char *event, enum quantity quantity, enum tone tone)
{
    double category = 0;

    chart_add_judged_series(chart, name, tone);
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
    add_series(chart, summary, "overhead", summary->event, QUANTITY_OVERHEAD, TONE_POOR);
    add_series(chart, summary, "pollution", summary->event, QUANTITY_POLLUTION, TONE_BAD);
    if (summary->has_two_copies && magnitude(find_extremes(summary, QUANTITY_ERROR_TWO_COPIES).most,
                                             QUANTITY_ERROR_TWO_COPIES) > 0)
        add_series(chart, summary, "left by two-copies", summary->event, QUANTITY_ERROR_TWO_COPIES,
                   TONE_WORST);
    if (summary->instructions && !text_equal(summary->instructions, summary->event)) {
        chart = add_bars(page, summary, "Instructions that each method adds to a window",
                         "instructions (logarithmic)");
        chart->logarithmic = true;
        add_series(chart, summary, "", summary->instructions, QUANTITY_OVERHEAD, TONE_POOR);
    }
}

static void draw_real_caveats(struct page *page, const struct summary *summary)
{
    const struct result *timing = summary->grid->result->timing;
    remark_list reasons LIST_AUTO = {0};
    const struct timing_row *measured = NULL;

    if (!timing || !summary->is_usual)
        return;
    LIST_FOR_EACH (row, timing->calls) {
        if (!row->control && !isnan(row->false_misses))
            measured = row;
        if (!row->control && !isnan(row->size) && (isnan(row->false_misses) || isnan(row->ns)))
            list_add(reasons, {row->call, row->reason});
    }
    if (measured && measured->size > 0 && measured->size != summary->example->size)
        page_add(page, BLOCK_ITEM, "The clock's array is %s, as this CPU's L1 is.",
                 text_size(measured->size));
    if (measured && measured->stand_in)
        page_add(page, BLOCK_ITEM, "In the real figures " STAND_IN_LEGEND);
    page_add_remarks(page, "No real figure for ", reasons);
}

static void draw_caveats(struct page *page, const struct summary *summary)
{
    const struct result *result = summary->grid->result;
    const struct event_description *own = grid_description(summary->grid, summary->event);
    const char *timings = summary->real ? "; the rows are in the order of the real ones"
                          : timing_shows_damage(result->timing)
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
        page_add(page, BLOCK_ITEM,
                 "Each window read %zu events together; reading fewer costs less.", together);
    if (*syscalls)
        page_add(page, BLOCK_ITEM, "System calls in a window: %s.", syscalls);
    if (summary->grid->shows_bound)
        page_add(page, BLOCK_ITEM,
                 LOWER_BOUND_LEGEND " Do not rank such a figure against the others%s.", timings);
    draw_real_caveats(page, summary);
}

void summary_draw(struct page *page, const struct summary *summary)
{
    if (summary->real)
        page_add(page, BLOCK_FINDING, "%s", timing_misses_finding(summary->real));
    draw_finding(page, summary);
    grid_draw_first_runs(summary->grid, page);
    if (summary->real)
        timing_draw_misses_chart(page, summary->real);
    draw_charts(page, summary);
    summary_draw_table(page, summary);
    if (summary->example)
        draw_caveats(page, summary);
}
