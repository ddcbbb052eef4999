/* The first few of each are shown, and more as a detail. JSON has all. */
#include "audit_details.h"

#define FIRST_TABLES 3
#define MOST_TABLES 100
#define FIRST_PLACES 4
#define MOST_PLACES 20
#define FIRST_THREADS 8
#define MOST_THREADS 256
#define FUNCTION_WIDTH 40

/* The rows of one region and event, which follow each other in their list. */
struct row_run {
    const char *region, *event;
    enum audit_api api;
    size_t start, count;
    double size;
};

typedef LIST(struct row_run) row_runs;

static bool is_same_run(const struct row_run *a, const struct row_run *b)
{
    return a->api == b->api && text_equal(a->region, b->region) && text_equal(a->event, b->event);
}

/* `row` is a run of one. */
static void extend_runs(row_runs *runs, struct row_run row)
{
    struct row_run *last = list_count(*runs) ? &list_items(*runs)[list_count(*runs) - 1] : NULL;

    if (last && is_same_run(last, &row)) {
        last->count++;
        last->size += row.size;
    } else {
        row.start = last ? last->start + last->count : 0;
        row.count = 1;
        list_add(*runs, row);
    }
}

static int by_falling_size(const void *first, const void *second)
{
    const struct row_run *a = first, *b = second;

    return (a->size < b->size) - (a->size > b->size);
}

static const char *run_name(const struct row_run *run)
{
    return text_join(run->event, " in ", run->region);
}

void audit_draw_gate(struct page *page, const struct result *result)
{
    if (!result->options.baseline)
        return;

    struct table *table =
        page_add_table(page, text_printf("True counts against %s", result->options.baseline));
    table_add_column(table, COLUMN_TEXT, "count");
    for (uint32_t per_call = 0; per_call < 2; per_call++) {
        table_add_grouped_column(table, per_call ? "per call" : "all calls", "baseline");
        table_add_grouped_column(table, per_call ? "per call" : "all calls", "now");
    }
    table_add_column(table, COLUMN_TEXT, "gate");
    LIST_FOR_EACH (row, result->regions) {
        if (!audit_row_has_truth(row))
            continue;
        table_add_text(table, text_join(row->event, " in ", row->region));
        table_add_number(table, row->total_baseline, "");
        table_add_number(table, row->totals[AUDIT_TRUE], "");
        table_add_number(table, row->baseline, "");
        table_add_number(table, row->figures[AUDIT_TRUE], "");
        table_add_text(table, row->gate ? gate_names[row->gate] : "");
        table_judge_last_cell(table, row->gate >= GATE_NOT_JUDGED ? TONE_BAD : TONE_GOOD);
    }
}

static const char *thread_name(const struct thread_row *row)
{
    return text_join(isnan(row->rank) ? "" : text_after("rank ", text_number(row->rank)), ", ",
                     isnan(row->thread) ? "later threads"
                                        : text_after("thread ", text_number(row->thread)));
}

static void draw_thread_table(struct page *page, const struct thread_row *rows,
                              const struct row_run *run, size_t most)
{
    const size_t shown = MIN(run->count, most);
    struct table *table = page_add_table(
        page,
        text_printf("%s, by thread%s", run_name(run),
                    shown < run->count ? text_printf(" (%zu of %zu)", shown, run->count) : ""));
    const enum audit_figure first = run->api ? AUDIT_REPORTED : AUDIT_TRUE;

    table_add_column(table, COLUMN_TEXT, "");
    table_add_column(table, COLUMN_NUMBER, "calls");
    for (uint32_t is_total = 0; is_total < 2; is_total++) {
        for (enum audit_figure figure = first; figure <= AUDIT_TRUE; figure++)
            table_add_grouped_column(table, is_total ? "all calls" : "per call",
                                     figure == AUDIT_TRUE ? "true" : "reported");
    }
    for (const struct thread_row *row = rows + run->start; row < rows + run->start + shown; row++) {
        table_add_text(table, thread_name(row));
        table_add_number(table, row->calls, "");
        for (uint32_t is_total = 0; is_total < 2; is_total++) {
            for (enum audit_figure figure = first; figure <= AUDIT_TRUE; figure++)
                table_add_number(table, (is_total ? row->totals : row->figures)[figure], "");
        }
    }
}

/* The largest run of each of the first few regions. It sorts the runs, the largest first. */
static row_runs first_runs(row_runs runs)
{
    row_runs first = {0};
    text_list regions LIST_AUTO = {0};

    if (runs.array)
        g_array_sort(runs.array, by_falling_size);
    LIST_FOR_EACH (run, runs) {
        if (list_count(first) == FIRST_TABLES || text_list_has(regions, run->region))
            continue;
        list_add(regions, run->region);
        list_add(first, *run);
    }
    return first;
}

/* Whether to draw more runs as a detail. Where details are left out, it says that there are more.
 */
static bool start_rest(struct page *page, row_runs runs, size_t shown, size_t rows,
                       const char *title)
{
    bool has_more = list_count(runs) > shown;

    LIST_FOR_EACH (run, runs)
        has_more |= run->count > rows;
    if (has_more && page->detail == DETAIL_OMITTED)
        page_add(page, BLOCK_TEXT, "%s: add --detail, or see the JSON.", title);
    return has_more && page_start_detail(page, title);
}

void audit_draw_threads(struct page *page, const struct result *result)
{
    const struct thread_row *rows = list_items(result->by_thread);
    row_runs runs LIST_AUTO = {0};

    LIST_FOR_EACH (row, result->by_thread)
        extend_runs(&runs, (struct row_run){row->region, row->event, row->api,
                                            .size = row->totals[AUDIT_TRUE]});

    row_runs first LIST_AUTO = first_runs(runs);
    LIST_FOR_EACH (run, first)
        draw_thread_table(page, rows, run, FIRST_THREADS);
    if (!start_rest(page, runs, list_count(first), FIRST_THREADS,
                    "More counts that differ by thread"))
        return;
    for (size_t i = 0; i < MIN(list_count(runs), MOST_TABLES); i++)
        draw_thread_table(page, rows, &list_items(runs)[i], MOST_THREADS);
    page_end_detail(page);
}

/* Without C++'s parameters. */
static const char *short_function(const char *function)
{
    const char *end = function + strlen(function);

    if (g_str_has_suffix(function, ")") && strchr(function, '('))
        end = strrchr(function, '(');
    return text_shorten(text_printf("%.*s", (int)(end - function), function), FUNCTION_WIDTH);
}

static const char *place_name(const struct miss_row *row)
{
    const char *function = row->function ? short_function(row->function) : NULL;

    if (row->name)
        return row->name;
    if (row->file)
        return text_join(text_printf("%s:%.0f", basename(row->file), row->line), " in ", function);
    return text_join(function, " in ", row->object ? basename(row->object) : "generated code");
}

static void add_place(struct table *table, const char *kind, const char *name,
                      const struct miss_row *row)
{
    table_add_text(table, kind);
    table_add_text(table, name);
    table_add_number(table, row->total_true, "");
    if (row->api)
        table_add_number(table, row->total_pollution, "");
}

static void add_places(struct table *table, const char *kind, miss_rows rows,
                       const struct row_run *run, size_t most)
{
    struct miss_row rest = {.api = run->api};
    const size_t shown = run->count > most + 1 ? most : run->count;

    for (size_t i = 0; i < run->count; i++) {
        const struct miss_row *row = &list_items(rows)[run->start + i];

        if (i < shown)
            add_place(table, i ? "" : kind, place_name(row), row);
        rest.total_true += i < shown ? 0 : row->total_true;
        rest.total_pollution += i < shown ? 0 : row->total_pollution;
    }
    if (shown < run->count)
        add_place(table, "", text_printf("%zu more", run->count - shown), &rest);
}

static row_runs runs_of(miss_rows rows)
{
    row_runs runs = {0};

    LIST_FOR_EACH (row, rows)
        extend_runs(
            &runs, (struct row_run){row->region, row->event, row->api, .size = miss_row_size(row)});
    return runs;
}

static void draw_miss_table(struct page *page, const struct result *result,
                            const struct row_run *lines, row_runs data, size_t most)
{
    struct table *table = page_add_table(page, text_after("Where: ", run_name(lines)));

    table_add_column(table, COLUMN_TEXT, "");
    table_add_column(table, COLUMN_TEXT, "");
    table_add_grouped_column(table, "all calls", "true");
    if (lines->api)
        table_add_grouped_column(table, "all calls", "pollution");
    add_places(table, "line", result->miss_lines, lines, most);
    LIST_FOR_EACH (run, data) {
        if (is_same_run(run, lines))
            add_places(table, "data", result->miss_data, run, most);
    }
}

void audit_draw_misses(struct page *page, const struct result *result)
{
    row_runs lines LIST_AUTO = runs_of(result->miss_lines);
    row_runs data LIST_AUTO = runs_of(result->miss_data);
    row_runs first LIST_AUTO = first_runs(lines);

    LIST_FOR_EACH (run, first)
        draw_miss_table(page, result, run, data, FIRST_PLACES);
    if (!start_rest(page, lines, list_count(first), FIRST_PLACES + 1, "More lines and data"))
        return;
    for (size_t i = 0; i < MIN(list_count(lines), MOST_TABLES); i++)
        draw_miss_table(page, result, &list_items(lines)[i], data, MOST_PLACES);
    page_end_detail(page);
}
