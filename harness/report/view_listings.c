/* The report of a result whose rows are in listings: study, doctor, explain, list, and the
 * comparison of saved results. */
#include "view.h"

#include "origin.h"

/* Bars that differ by more than this factor get a logarithmic axis. */
#define WIDE_RANGE 1000
#define NEGLIGIBLE 2

static const char *value_text(struct value value)
{
    if (value.type == VALUE_FLAG)
        return value.number != 0 ? "yes" : "no";
    return value.type == VALUE_NUMBER ? text_number(value.number) : value.text ? value.text : "";
}

static const char *row_name(const struct listing *listing, const struct listing_row *row)
{
    return value_text(listing_value(row, list_items(listing->columns)));
}

static bool has_column(const struct listing *listing, const char *key)
{
    LIST_FOR_EACH (column, listing->columns) {
        if (text_equal(column->key, key))
            return true;
    }
    return false;
}

static const char *source_text(const struct result *result, const struct listing_row *row)
{
    const struct origin origin = result_origin(result, row->source);

    return text_join(source_names[origin.source], " ",
                     origin.simulated  ? "(simulated)"
                     : origin.emulated ? "(emulated)"
                                       : "");
}

static bool has_other_source(const struct result *result, const struct listing_row *row)
{
    return row->source && row->source != result->origin.source;
}

static bool mixes_sources(const struct result *result, const struct listing *listing)
{
    LIST_FOR_EACH (row, listing->rows) {
        if (has_other_source(result, row))
            return true;
    }
    return false;
}

/* Returns whether it marked a lower bound. */
static bool add_value(struct table *table, const struct result *result,
                      const struct listing_row *row, const struct listing_column *column)
{
    const struct value value = listing_value(row, column);

    if (column->kind == COLUMN_NUMBER && (value.type == VALUE_NUMBER || value.type == VALUE_NULL))
        table_add_number(table, value.number,
                         value.margin > 0    ? text_after(" +-", text_number(value.margin))
                         : value.lower_bound ? MARK_LOWER_BOUND
                                             : "");
    else if (row->source && text_equal(column->key, "source"))
        table_add_text(table, source_text(result, row));
    else
        table_add_text(table, value_text(value));
    return value.lower_bound;
}

static bool draw_table(struct page *page, const struct result *result,
                       const struct listing *listing)
{
    const bool adds_source = mixes_sources(result, listing) && !has_column(listing, "source");
    struct table *table = page_add_table(page, listing->title);
    remark_list reasons LIST_AUTO = {0};
    bool has_bounds = false;

    LIST_FOR_EACH (column, listing->columns)
        table_add_column(table, column->kind, column->title);
    if (adds_source)
        table_add_column(table, COLUMN_TEXT, "source");
    LIST_FOR_EACH (row, listing->rows) {
        LIST_FOR_EACH (column, listing->columns)
            has_bounds |= add_value(table, result, row, column);
        if (adds_source)
            table_add_text(table, source_text(result, row));
        list_add(reasons, {row_name(listing, row), row->reason});
    }
    if (!has_column(listing, "reason"))
        page_add_remarks(page,
                         text_printf("%s ", text_join("Unavailable for", " ",
                                                      list_items(listing->columns)->title)),
                         reasons);
    return has_bounds;
}

static void draw_bars(struct page *page, const struct listing *listing)
{
    struct chart *chart =
        page_add_chart(page, CHART_GROUPED_BARS, listing->title, listing->bars, NULL);
    double least = INFINITY, most = 0;

    LIST_FOR_EACH (row, listing->rows)
        chart_add_category(chart, row_name(listing, row));
    for (size_t i = 1; i < list_count(listing->columns); i++) {
        const struct listing_column *column = &list_items(listing->columns)[i];

        if (text_equal(column->key, "ratio")) /* of the other columns, and not in their unit */
            continue;
        chart_add_series(chart, column->title);
        LIST_FOR_EACH (row, listing->rows) {
            const struct value value = listing_value(row, column);

            if (value.type != VALUE_NUMBER)
                continue;
            chart_add_point(chart, (double)(row - list_items(listing->rows)), value.number,
                            value.lower_bound);
            least = value.number >= 1 ? fmin(least, value.number) : least;
            most = fmax(most, value.number);
        }
    }
    chart->logarithmic = most > WIDE_RANGE * least;
    if (chart->logarithmic)
        chart->x_label = text_join(chart->x_label, " ", "(logarithmic)");
}

static void draw_histogram(struct page *page, const struct result *result,
                           const struct histogram_chart *histogram)
{
    struct chart *chart = page_add_chart(page, CHART_HISTOGRAM, histogram->title, histogram->unit,
                                         "trials (logarithmic)");

    chart->logarithmic = true;
    /* Where the rows have several sources, the result's may not be the histogram's. */
    if (histogram->source)
        chart->source = origin_label(result_origin(result, histogram->source));
    else if (mixes_sources(result, result_listing(result, "results")))
        chart->source = "";
    LIST_FOR_EACH (series, histogram->series) {
        chart_add_series(chart, series->name);
        LIST_FOR_EACH (bin, series->bins)
            chart_add_point(chart, bin->x, bin->count, false);
    }
}

static void draw(struct page *page, const struct result *result)
{
    bool shows_bound = false;

    page_add(page, BLOCK_FINDING, "%s", result->finding ? result->finding : "");
    LIST_FOR_EACH (histogram, result->histograms)
        draw_histogram(page, result, histogram);
    LIST_FOR_EACH (listing, result->listings) {
        if (!list_count(listing->columns))
            continue;
        if (listing->section.title)
            origin_draw_section(page, &listing->section);
        if (listing->bars)
            draw_bars(page, listing);
        if (draw_table(page, result, listing) && !shows_bound) {
            page_add(page, BLOCK_ITEM, LOWER_BOUND_LEGEND);
            shows_bound = true;
        }
    }
}

/* The columns that name a row: those before the first figure, or else just the first. */
static size_t count_label_columns(const struct listing *listing)
{
    for (size_t i = 1; i < list_count(listing->columns); i++) {
        if (list_items(listing->columns)[i].kind == COLUMN_NUMBER)
            return i;
    }
    return 1;
}

static const char *row_label(const struct result *result, const struct listing *listing,
                             const struct listing_row *row)
{
    const char *label = "";

    for (size_t i = 0; i < count_label_columns(listing); i++)
        label = text_join(label, ", ",
                          value_text(listing_value(row, &list_items(listing->columns)[i])));
    /* A row from another source must meet only rows from that source. */
    return text_join(label, ", ", has_other_source(result, row) ? source_text(result, row) : "");
}

static void list_column(figure_list *figures, const struct result *result,
                        const struct listing *listing, const struct listing_column *column)
{
    LIST_FOR_EACH (row, listing->rows) {
        struct value value = listing_value(row, column);

        if (column->kind != COLUMN_NUMBER)
            value = value_of_text(value_text(value));
        else if (value.type == VALUE_ABSENT || value.type == VALUE_FLAG)
            value = value_of_number(NAN);
        list_add(*figures, {FIGURE_HEADLINE, text_join(listing->title, ": ", column->title),
                            row_label(result, listing, row), value, row->reason, NEGLIGIBLE,
                            .is_command = column->kind == COLUMN_COMMAND});
    }
}

static void list_figures(figure_list *figures, const struct result *result)
{
    LIST_FOR_EACH (listing, result->listings) {
        for (size_t i = count_label_columns(listing); i < list_count(listing->columns); i++)
            list_column(figures, result, listing, &list_items(listing->columns)[i]);
    }
}

const struct view listings_view = {NULL, .draw = draw, list_figures};
