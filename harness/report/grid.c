/* The rows of a run or a sweep, by method, kernel and event, and how their figures are marked. */
#include "grid.h"

#define MARK_NOISE "~"
#define MARK_INCOMPLETE "?"
#define MARK_APPROXIMATE "^"
#define MOST_NAMES 12
/* An interrupt adds to a count on hardware, too often for an interval to show. */
#define NEGLIGIBLE_SHARE 0.001

static char *row_key(const char *method, const char *kernel, const char *event)
{
    return g_strjoin("\x1f", method, kernel, event, NULL);
}

struct grid grid_of(const struct result *result)
{
    struct grid grid = {.result = result,
                        .rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .descriptions = g_hash_table_new(g_str_hash, g_str_equal)};
    g_autoptr(GHashTable) bounded = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_FOR_EACH (row, result->rows) {
        if (row->lower_bound)
            g_hash_table_add(bounded, (char *)row->method);
        list_add(grid.kernels, row->kernel);
        list_add(grid.events, row->event);
        g_hash_table_insert(grid.rows, row_key(row->method, row->kernel, row->event), row);
    }
    LIST_FOR_EACH (row, result->rows)
        list_add(grid.methods, g_hash_table_contains(bounded, row->method) ? NULL : row->method);
    LIST_FOR_EACH (row, result->rows)
        list_add(grid.methods, row->method);
    text_list_distinct(&grid.methods);
    text_list_distinct(&grid.kernels);
    text_list_distinct(&grid.events);
    LIST_FOR_EACH (event, result->events) {
        if (event->name)
            g_hash_table_insert(grid.descriptions, (char *)event->name, event);
    }
    return grid;
}

void grid_free(struct grid *grid)
{
    list_free(grid->methods);
    list_free(grid->kernels);
    list_free(grid->events);
    g_hash_table_unref(grid->rows);
    g_hash_table_unref(grid->descriptions);
}

const struct run_row *grid_row(const struct grid *grid, const char *method, const char *kernel,
                               const char *event)
{
    g_autofree char *key = row_key(method, kernel, event);

    return g_hash_table_lookup(grid->rows, key);
}

const struct event_description *grid_description(const struct grid *grid, const char *event)
{
    return g_hash_table_lookup(grid->descriptions, event);
}

bool grid_has_counts(const struct grid *grid, const char *method)
{
    LIST_FOR_EACH (row, grid->result->rows) {
        if (text_equal(row->method, method) && !isnan(run_row_figure(row, QUANTITY_M1)))
            return true;
    }
    return false;
}

bool grid_event_is(const struct grid *grid, const char *event, const char *alias)
{
    const struct event_description *description = grid_description(grid, event);

    return description ? text_equal(description->alias, alias) : !g_ascii_strcasecmp(event, alias);
}

static const char *approximation(const struct grid *grid, const char *event)
{
    const struct event_description *description = grid_description(grid, event);

    return description ? text_keep(description->approximate) : NULL;
}

const char *grid_event_title(const struct grid *grid, const char *event)
{
    return text_join(event, "", approximation(grid, event) ? MARK_APPROXIMATE : "");
}

static const char *mark_if(bool applies, const char *mark, bool *is_shown)
{
    *is_shown |= applies;
    return applies ? mark : "";
}

void grid_add_figure(struct grid *grid, struct table *table, const struct run_row *row,
                     enum quantity quantity, bool narrow)
{
    const double number = run_row_figure(row, quantity);
    /* Simulated counts spread only with the memory layout; their intervals stay in the JSON. */
    const double margin = grid->result->origin.simulated ? 0 : run_row_margin(row, quantity);

    if (row && row->first_run_differs && quantity == QUANTITY_ERROR_TWO_COPIES)
        table_add_cell(table, (struct cell){narrow ? "-" : "does not apply", .faint = true});
    else if (!row || (isnan(number) && narrow))
        table_add_cell(table,
                       (struct cell){mark_if(row, "n/a", &grid->shows_missing), .faint = true});
    else if (isnan(number))
        table_add_number(table, number, "");
    else
        table_add_number(
            table, number,
            text_printf(
                "%s%s%s%s%s",
                mark_if(margin > 0,
                        text_after(" +-", text_number(row->formula ? margin : ceil(margin))),
                        &grid->shows_interval),
                mark_if(run_row_is_bounded(row, quantity), MARK_LOWER_BOUND, &grid->shows_bound),
                mark_if(run_row_is_incomplete(row, quantity) && row->formula, MARK_INCOMPLETE,
                        &grid->shows_incomplete),
                mark_if(number != 0 && run_row_is_noise(row, quantity), MARK_NOISE,
                        &grid->shows_noise),
                mark_if(row->read == READ_LOCKED, MARK_LOCKED, &grid->shows_locked)));
}

static void explain_mark(struct page *page, bool *is_shown, const char *legend)
{
    if (*is_shown)
        page_add(page, BLOCK_ITEM, "%s", legend);
    *is_shown = false;
}

void grid_draw_marks(struct grid *grid, struct page *page)
{
    explain_mark(page, &grid->shows_interval,
                 "+-N: the 95% confidence interval reaches N from the figure.");
    explain_mark(page, &grid->shows_bound, LOWER_BOUND_LEGEND);
    explain_mark(page, &grid->shows_incomplete,
                 MARK_INCOMPLETE ": a formula of lower bounds, which may be too high or too low.");
    explain_mark(page, &grid->shows_noise,
                 MARK_NOISE ": within the noise; its 95% interval holds 0.");
    explain_mark(page, &grid->shows_locked,
                 MARK_LOCKED ": the window was too long to go undisturbed, so it used the locked "
                             "read, which touches memory.");
    explain_mark(page, &grid->shows_missing, "n/a: unavailable.");
    LIST_FOR_EACH (event, grid->events) {
        if (approximation(grid, *event))
            page_add(page, BLOCK_ITEM, "%s is approximate on this CPU: %s",
                     grid_event_title(grid, *event), approximation(grid, *event));
    }
}

static const char *unavailable_reason(const struct run_row *row)
{
    if (row->status == STATUS_UNAVAILABLE)
        return text_is_empty(row->reason.message) ? "no reason was recorded" : row->reason.message;
    if (isnan(row->figures[QUANTITY_ERROR_RAW]) && row->reference_kind &&
        isnan(row->figures[QUANTITY_M1]))
        return "a plain read divides by a count of 0";
    if (isnan(row->figures[QUANTITY_ERROR_RAW]))
        return "no error can be given: there is no known answer, and the method rdpmc has no count";
    return NULL;
}

/* The rows that share a reason. */
static const char *describe_scope(const struct grid *grid, const char *reason)
{
    text_list methods LIST_AUTO = {0}, kernels LIST_AUTO = {0}, events LIST_AUTO = {0};
    const char *text = "every method";

    LIST_FOR_EACH (row, grid->result->rows) {
        if (!text_equal(unavailable_reason(row), reason))
            continue;
        list_add(methods, row->method);
        list_add(kernels, row->kernel);
        list_add(events, row->event);
    }

    const size_t rows = list_count(methods);
    text_list_distinct(&methods);
    text_list_distinct(&kernels);
    text_list_distinct(&events);
    if (list_count(methods) < list_count(grid->methods) || list_count(grid->methods) == 1)
        text = text_list_enumerate(methods, MOST_NAMES);
    if (list_count(events) < list_count(grid->events))
        text = text_join(text, ", for ", text_list_enumerate(events, MOST_NAMES));
    if (list_count(kernels) < list_count(grid->kernels))
        text = text_join(text, ", on ", text_list_enumerate(kernels, MOST_NAMES));

    size_t covered = 0;
    LIST_FOR_EACH (row, grid->result->rows)
        covered +=
            text_list_has(methods, row->method) && text_list_has(kernels, row->kernel) &&
            (list_count(events) == list_count(grid->events) || text_list_has(events, row->event));
    return rows < covered ? text_printf("%s (%zu of %zu rows)", text, rows, covered) : text;
}

void grid_draw_first_runs(const struct grid *grid, struct page *page)
{
    text_list events LIST_AUTO = {0};
    const char *kernel = NULL;

    LIST_FOR_EACH (row, grid->result->rows) {
        if (!row->first_run_differs)
            continue;
        kernel = row->kernel;
        list_add(events, row->axis ? row->event
                                   : text_printf("%s (%s, then %s)", row->event,
                                                 text_number(row->figures[QUANTITY_REFERENCE]),
                                                 isnan(row->steady) ? "unavailable"
                                                                    : text_number(row->steady)));
    }
    text_list_distinct(&events);
    if (kernel)
        page_add(page, BLOCK_WARNING,
                 "Two-copies does not apply to %s: its first run differs from its second in %s. "
                 "The reference is the first run, and that difference is not counted as pollution. "
                 "The tables show - for the error by two-copies.",
                 kernel, text_list_enumerate(events, MOST_NAMES));
}

void grid_draw_unavailable(const struct grid *grid, struct page *page)
{
    text_list reasons LIST_AUTO = {0};

    LIST_FOR_EACH (row, grid->result->rows)
        list_add(reasons, unavailable_reason(row));
    text_list_distinct(&reasons);
    if (list_count(reasons))
        page_add(page, BLOCK_HEADING, "Unavailable");
    LIST_FOR_EACH (reason, reasons)
        page_add(page, BLOCK_ITEM, "%s: %s", describe_scope(grid, *reason), *reason);
}

struct figure grid_figure(const struct run_row *row, enum quantity quantity, const char *topic,
                          const char *label)
{
    struct value value = value_of_number(run_row_figure(row, quantity));

    value.margin = run_row_margin(row, quantity);
    value.lower_bound = run_row_is_bounded(row, quantity);
    return (struct figure){FIGURE_HEADLINE,
                           topic,
                           label,
                           value,
                           row ? row->reason.message : NULL,
                           .negligible = NEGLIGIBLE_COUNT};
}

struct figure grid_count_figure(const struct result *result, enum run_order order,
                                const char *kernel, const char *event, struct value value,
                                const char *reason)
{
    const bool exact = result->origin.simulated;

    value.margin = exact ? 0 : value.margin;
    return (struct figure){FIGURE_HEADLINE, run_order_titles[order],
                           event,           value,
                           reason,          exact ? 0 : NEGLIGIBLE_SHARE * fabs(value.number),
                           .kernel = kernel};
}

static const char *place_on_axis(const struct run_row *row)
{
    return row->axis == AXIS_EVENTS ? text_printf(", %.0f read", row->events_read)
           : row->axis == AXIS_SIZE ? text_after(", ", text_size(row->size))
                                    : "";
}

/* The user's kernel is the last. A file without "steady" has the second run as its reference. */
void grid_list_counts(const struct grid *grid, figure_list *figures)
{
    const struct result *result = grid->result;

    if ((!result->options.kernel_file && !result->options.snippet) || !list_count(grid->kernels))
        return;

    const char *kernel = list_items(grid->kernels)[list_count(grid->kernels) - 1];
    const char *method =
        text_list_has(grid->methods, "rdpmc") ? "rdpmc" : *list_items(grid->methods);
    for (enum run_order order = 0; order < RUN_ORDERS; order++) {
        LIST_FOR_EACH (row, result->rows) {
            const double reference = row->figures[QUANTITY_REFERENCE];
            const bool old = isnan(row->steady) && !row->first_run_differs && !isnan(reference);
            struct value value =
                value_of_number(order == RUN_FIRST || old ? reference : row->steady);

            if (!text_equal(row->kernel, kernel) || !text_equal(row->method, method) ||
                row->axis == AXIS_EVENTS || (old && order == RUN_FIRST))
                continue;
            value.margin = run_row_margin(row, order == RUN_FIRST ? QUANTITY_ERROR_EMPTY
                                                                  : QUANTITY_TWO_COPIES);
            list_add(*figures, grid_count_figure(result, order, kernel,
                                                 text_join(row->event, "", place_on_axis(row)),
                                                 value, row->reason.message));
        }
    }
}

void grid_list_figures(const struct grid *grid, figure_list *figures)
{
    LIST_FOR_EACH (row, grid->result->rows) {
        const char *place = place_on_axis(row);
        struct figure *figure = list_add(
            *figures,
            grid_figure(row, QUANTITY_ERROR_RAW, "error of a plain read",
                        text_printf("%s, %s, %s%s", row->method, row->kernel, row->event, place)));

        figure->role = FIGURE_DETAIL;
        /* An error is a small difference of large counts, and has their noise. */
        figure->negligible =
            fmax(row->formula ? 0 : NEGLIGIBLE_COUNT, 0.02 * row->figures[QUANTITY_REFERENCE]);
    }
}
