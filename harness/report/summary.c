/* The answer that a run leads with. It is about L1 load misses on hot-loads where those were
 * measured, and about the nearest thing otherwise. */
#include "summary.h"

#include <math.h>
#include <string.h>

#include "document.h"
#include "text.h"

#define SUMMARY_COLUMNS 4

struct summary_column {
    const char *title, *event, *field;
};

struct summary {
    const struct grid *grid;
    const char *kernel, *event;
    const char *instructions; /* the event that counts them, or NULL */
    const json_t *example;    /* a measured row of that kernel and event, or NULL */
    bool is_usual;
    struct summary_column columns[SUMMARY_COLUMNS];
};

/* Higher is better. Whether a row has errors to show outweighs what they are about. */
static int merit(const struct grid *grid, const json_t *row)
{
    const char *event = field_text(row, "event");
    int score = 0;

    if (!isnan(row_number(row, "m1")))
        score += 200;
    if (!isnan(row_number(row, "error_raw")))
        score += 100;
    if (grid_event_is(grid, event, "L1D_LOAD_MISS"))
        score += 30;
    else if (grid_event_is(grid, event, "L1D_REPLACEMENT"))
        score += 20;
    else if (!grid_event_is(grid, event, "INSTRUCTIONS"))
        score += 10;
    if (field_equals(row, "kernel", "hot-loads"))
        return score + 2;
    return score + !field_equals(row, "kernel", "empty");
}

static void choose_columns(struct summary *summary, bool has_errors)
{
    const char *event = summary->event;
    struct summary_column *columns = summary->columns;

    if (summary->instructions)
        columns[0] =
            (struct summary_column){"instructions added", summary->instructions, "overhead"};
    else
        columns[0] = (struct summary_column){"counted in an empty block", event, "overhead"};

    if (has_errors) {
        columns[1] = (struct summary_column){
            summary->is_usual ? "false L1 misses" : "error of a plain read", event, "error_raw"};
        columns[2] = (struct summary_column){"error left after empty block", event, "error_empty"};
        columns[3] =
            (struct summary_column){"error left after two-copies", event, "error_two_copies"};
    } else {
        columns[1] = (struct summary_column){"count by a plain read", event, "m1"};
        columns[2] = (struct summary_column){"pollution", event, "pollution"};
        columns[3] = (struct summary_column){"count by two-copies", event, "two_copies"};
    }
}

/* False if there are no rows. */
static bool choose(struct summary *summary, const struct grid *grid)
{
    const json_t *best = NULL;
    int best_merit = -1;
    json_t *row;
    size_t i;

    *summary = (struct summary){.grid = grid};
    json_array_foreach (grid->rows, i, row) {
        const int score = merit(grid, row);

        if (score > best_merit) {
            best = row;
            best_merit = score;
        }
        if (!summary->instructions && !isnan(row_number(row, "overhead")) &&
            grid_event_is(grid, field_text(row, "event"), "INSTRUCTIONS"))
            summary->instructions = field_text(row, "event");
    }
    summary->kernel = field_text(best, "kernel");
    summary->event = field_text(best, "event");
    summary->example = isnan(row_number(best, "m1")) ? NULL : best;
    summary->is_usual = strcmp(summary->kernel, "hot-loads") == 0 &&
                        grid_event_is(grid, summary->event, "L1D_LOAD_MISS");
    choose_columns(summary, !summary->example || !isnan(row_number(best, "error_raw")));
    return best != NULL;
}

static const json_t *summary_row(const struct summary *summary, size_t method, const char *event)
{
    return grid_row(summary->grid, summary->grid->methods.items[method], summary->kernel, event);
}

static const char *subject(const struct summary *summary)
{
    struct arena *arena = summary->grid->arena;
    const double size = field_number(summary->example, "size");

    return arena_printf(arena, "%s on %s%s%s", grid_event_title(summary->grid, summary->event),
                        summary->kernel, size > 0 ? " at " : "",
                        size > 0 ? text_size(arena, size) : "");
}

/* The rows whose field lies nearest to zero and farthest from it; NULL if none has it. A lower
 * bound is the nearest only among its like. */
struct extremes {
    const json_t *least, *most;
};

static struct extremes find_extremes(const struct summary *summary, const char *field)
{
    struct extremes found = {NULL, NULL};

    for (size_t i = 0; i < summary->grid->methods.count; i++) {
        const json_t *row = summary_row(summary, i, summary->event);
        const double size = fabs(row_number(row, field));

        if (isnan(size))
            continue;
        if (!found.least ||
            (size < fabs(row_number(found.least, field)) &&
             field_flag(row, "lower_bound") == field_flag(found.least, "lower_bound")) ||
            (!field_flag(row, "lower_bound") && field_flag(found.least, "lower_bound")))
            found.least = row;
        if (!found.most || size > fabs(row_number(found.most, field)))
            found.most = row;
    }
    return found;
}

static const char *figure_text(const struct summary *summary, const json_t *row, const char *field)
{
    struct arena *arena = summary->grid->arena;

    return arena_join(arena, row_is_bounded(row, field) ? "at least" : "", " ",
                      text_number(arena, row_number(row, field)));
}

/* "0 (rdpmc) to 551 (likwid)" */
static const char *spread(const struct summary *summary, const char *field)
{
    struct arena *arena = summary->grid->arena;
    const struct extremes found = find_extremes(summary, field);

    if (!found.least)
        return "an unknown amount";

    const char *least = figure_text(summary, found.least, field);
    if (found.least == found.most)
        return least;
    return arena_printf(arena, "%s (%s) to %s (%s)", least, field_text(found.least, "method"),
                        figure_text(summary, found.most, field), field_text(found.most, "method"));
}

/* "up to 551 (likwid)" */
static const char *remainder_of(const struct summary *summary, const char *field)
{
    struct arena *arena = summary->grid->arena;
    const struct extremes found = find_extremes(summary, field);
    const double most = fabs(row_number(found.most, field));

    if (most == 0 && !row_is_bounded(found.most, field))
        return "none";
    if (found.least == found.most)
        return spread(summary, field);
    return arena_printf(arena, "up to %s%s (%s)", text_number(arena, most),
                        row_is_bounded(found.most, field) ? " or more" : "",
                        field_text(found.most, "method"));
}

static void draw_finding(struct page *page, const struct summary *summary)
{
    const double reference = row_number(summary->example, "reference");

    if (!summary->example)
        page_add(page, BLOCK_FINDING, "Nothing could be measured.");
    else if (isnan(reference))
        page_add(page, BLOCK_FINDING, "For %s, a plain read counts %s, and two-copies %s.",
                 subject(summary), spread(summary, "m1"), spread(summary, "two_copies"));
    else
        page_add(page, BLOCK_FINDING,
                 "%s %s %s. A plain read is off by %s. Of that error, subtracting an empty block "
                 "leaves %s, and two-copies leaves %s.",
                 subject(summary),
                 field_equals(summary->example, "reference_kind", "rdpmc") ? "is, by direct rdpmc,"
                                                                           : "should count",
                 text_number(&page->arena, reference), spread(summary, "error_raw"),
                 remainder_of(summary, "error_empty"), remainder_of(summary, "error_two_copies"));
}

static void add_series(struct chart *chart, const struct summary *summary, const char *name,
                       const char *event, const char *field)
{
    chart_add_series(chart, name);
    for (size_t i = 0; i < summary->grid->methods.count; i++) {
        const json_t *row = summary_row(summary, i, event);

        chart_add_point(chart, (double)i, row_number(row, field), row_is_bounded(row, field));
    }
}

static struct chart *add_bars(struct page *page, const struct summary *summary, const char *title,
                              const char *unit)
{
    struct chart *chart = page_add_chart(page, CHART_STACKED_BARS, title, unit, NULL);

    for (size_t i = 0; i < summary->grid->methods.count; i++)
        chart_add_category(chart, summary->grid->methods.items[i]);
    return chart;
}

static void draw_charts(struct page *page, const struct summary *summary)
{
    const char *title = arena_printf(&page->arena, "What each method adds: %s", subject(summary));
    struct chart *chart =
        add_bars(page, summary, title, summary->is_usual ? "false L1 misses" : "events added");
    const json_t *worst = find_extremes(summary, "error_two_copies").most;

    /* The three add up to the error of a plain read. */
    add_series(chart, summary, "overhead", summary->event, "overhead");
    add_series(chart, summary, "pollution", summary->event, "pollution");
    if (worst && row_number(worst, "error_two_copies") != 0)
        add_series(chart, summary, "left by two-copies", summary->event, "error_two_copies");

    if (summary->instructions && strcmp(summary->instructions, summary->event) != 0) {
        chart = add_bars(page, summary, "Instructions that each method adds to a window",
                         "instructions (logarithmic)");
        chart->logarithmic = true;
        add_series(chart, summary, "", summary->instructions, "overhead");
    }
}

/* An API's cost grows with the events that it reads at once. */
static size_t events_read_with(const struct summary *summary)
{
    const json_t *descriptions = summary->grid->descriptions;
    const double pass = field_number(json_object_get(descriptions, summary->event), "pass");
    size_t count = 0;

    for (size_t i = 0; i < summary->grid->events.count; i++)
        count += field_number(json_object_get(descriptions, summary->grid->events.items[i]),
                              "pass") == pass;
    return count;
}

/* "perf-read 2, msr 8" */
static const char *list_syscalls(const struct summary *summary)
{
    struct arena *arena = summary->grid->arena;
    const char *list = "";

    for (size_t i = 0; i < summary->grid->methods.count; i++) {
        const double calls = row_number(summary_row(summary, i, summary->event), "syscalls");

        if (calls > 0)
            list = arena_join(
                arena, list, ", ",
                arena_join(arena, summary->grid->methods.items[i], " ", text_number(arena, calls)));
    }
    return list;
}

static void draw_caveats(struct page *page, const struct summary *summary)
{
    const json_t *document = summary->grid->document;
    const size_t together = events_read_with(summary);
    const char *syscalls = list_syscalls(summary);
    const char *timings = json_object_get(document, "timing")
                              ? ": see the real timings at the end"
                              : "; the command timing shows the real cost";

    if (!summary->is_usual)
        page_add(page, BLOCK_ITEM,
                 "This run has no errors for L1D_LOAD_MISS on hot-loads, so the summary shows %s "
                 "instead.",
                 subject(summary));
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
    /* A file without the field does not say which methods make any. */
    else if (document_is_simulated(document, NULL) &&
             !json_object_get(summary->example, "syscalls"))
        page_add(page, BLOCK_ITEM,
                 "A method that makes system calls looks cheaper here than it is%s.", timings);
}

void summary_draw(struct page *page, struct grid *grid)
{
    struct summary summary;

    if (!choose(&summary, grid)) {
        page_add(page, BLOCK_FINDING, "This result has no rows.");
        return;
    }
    draw_finding(page, &summary);
    draw_charts(page, &summary);

    struct table *table =
        page_add_table(page, arena_printf(&page->arena, "Summary: %s", subject(&summary)));
    table_add_column(table, COLUMN_TEXT, "method");
    for (size_t c = 0; c < SUMMARY_COLUMNS; c++)
        table_add_column(table, COLUMN_NUMBER, summary.columns[c].title);
    for (size_t i = 0; i < grid->methods.count; i++) {
        table_add_text(table, grid->methods.items[i]);
        for (size_t c = 0; c < SUMMARY_COLUMNS; c++)
            grid_add_figure(grid, table, summary_row(&summary, i, summary.columns[c].event),
                            summary.columns[c].field, false);
    }
    if (summary.example)
        draw_caveats(page, &summary);
}

void summary_digest(struct digest *digest, const struct grid *grid)
{
    static const size_t order[SUMMARY_COLUMNS] = {1, 0, 2, 3}; /* the first topic is charted */
    struct arena *arena = &digest->arena;
    struct summary summary;

    if (!choose(&summary, grid))
        return;
    for (size_t c = 0; c < SUMMARY_COLUMNS; c++) {
        const struct summary_column *column = &summary.columns[order[c]];
        /* Without the size: hosts with different L1 caches are to stand side by side. */
        const char *topic =
            arena_printf(arena, "%s on %s: %s", column->event, summary.kernel, column->title);

        for (size_t i = 0; i < grid->methods.count; i++) {
            const json_t *row = summary_row(&summary, i, column->event);
            const json_t *interval = json_object_get(json_object_get(row, "ci"), column->field);
            const double number = row_number(row, column->field);

            digest_add(digest, (struct figure){
                                   .role = FIGURE_HEADLINE,
                                   .topic = topic,
                                   .label = arena_printf(arena, "%s", grid->methods.items[i]),
                                   .number = number,
                                   .lower_bound = row_is_bounded(row, column->field),
                                   .reason = field_text(row, "reason"),
                                   .margin = interval_margin(interval, number),
                                   .negligible = NEGLIGIBLE_COUNT,
                               });
        }
    }
}
