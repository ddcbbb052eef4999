/* Which method to use for what. What a method is good for is fixed; which is best, and
 * what its counts need, follows from the run. */
#include "summary.h"

#define CANDIDATES 3

static const struct purpose {
    const char *text, *methods[CANDIDATES]; /* the first wins a tie */
} purposes[] = {
    {"a short region, exactly", {"papi-inline", "rdpmc"}},
    {"code that calls PAPI_read", {"papi-rdpmc", "papi"}},
    {"named regions", {"papi-hl-rdpmc", "papi-hl", "likwid"}},
    {"code with LIKWID's markers", {"likwid-rdpmc"}},
    {"a whole program", {"perf-stat"}},
};

static bool is_right(const struct run_row *row, enum quantity error)
{
    return (run_row_figure(row, error) == 0 || run_row_is_noise(row, error)) &&
           !run_row_is_incomplete(row, error);
}

static const char *treatment(const struct run_row *row)
{
    if (is_right(row, QUANTITY_ERROR_RAW))
        return "take the count as it is";
    if (is_right(row, QUANTITY_ERROR_EMPTY))
        return "subtract an empty block";
    if (row->first_run_differs)
        return text_after("an empty block leaves ",
                          text_number(run_row_figure(row, QUANTITY_ERROR_EMPTY)));
    if (is_right(row, QUANTITY_ERROR_TWO_COPIES))
        return "use two-copies";
    return text_after("two-copies leaves ",
                      text_number(run_row_figure(row, QUANTITY_ERROR_TWO_COPIES)));
}

static bool is_better(const struct run_row *row, const struct run_row *than)
{
    return !row->lower_bound && (than->lower_bound || fabs(row->figures[QUANTITY_ERROR_RAW]) <
                                                          fabs(than->figures[QUANTITY_ERROR_RAW]));
}

/* Lower bounds cannot be ranked, so where there is nothing else, each gets a row. */
static void add_purpose(struct table *table, const struct summary *summary,
                        const struct purpose *purpose)
{
    LIST(const struct run_row *) chosen LIST_AUTO = {0};

    for (size_t i = 0; i < CANDIDATES && purpose->methods[i]; i++) {
        const struct run_row *row = summary_row(summary, purpose->methods[i]);

        if (isnan(run_row_figure(row, QUANTITY_ERROR_RAW)))
            continue;
        if (!list_count(chosen) || (row->lower_bound && (*list_items(chosen))->lower_bound))
            list_add(chosen, row);
        else if (is_better(row, *list_items(chosen)))
            *list_items(chosen) = row;
    }
    LIST_FOR_EACH (row, chosen) {
        table_add_text(table, row == list_items(chosen) ? purpose->text : "");
        table_add_text(table, (*row)->method);
        grid_add_figure(summary->grid, table, *row, QUANTITY_ERROR_RAW, false);
        table_add_text(table, treatment(*row));
    }
}

/* The summary's kernel may be one on which two-copies works better than on others. */
static void draw_limit(struct page *page, const struct summary *summary)
{
    const struct run_row *worst = NULL;
    double most = 0;

    LIST_FOR_EACH (row, summary->grid->result->rows) {
        const double error = fabs(run_row_figure(row, QUANTITY_ERROR_TWO_COPIES));

        if (text_equal(row->event, summary->event) && error > most && !row->first_run_differs &&
            !is_right(row, QUANTITY_ERROR_TWO_COPIES)) {
            worst = row;
            most = error;
        }
    }
    if (worst && !text_equal(worst->kernel, summary->kernel))
        page_add(page, BLOCK_ITEM,
                 "Two-copies is least exact on %s, where it leaves an error of up to %s (%s).",
                 worst->kernel, text_number(most), worst->method);
}

void advice_draw(struct page *page, const struct summary *summary)
{
    struct table *table = page_add_table(page, "Which method to use");

    table_add_column(table, COLUMN_TEXT, "to count");
    table_add_column(table, COLUMN_TEXT, "use");
    table_add_column(table, COLUMN_NUMBER, "off here by");
    table_add_column(table, COLUMN_TEXT, "and then");
    for (size_t i = 0; i < G_N_ELEMENTS(purposes); i++)
        add_purpose(table, summary, &purposes[i]);
    draw_limit(page, summary);
}
