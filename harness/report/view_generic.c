/* The report of a document that describes its own tables: study, doctor, explain, list, and the
 * comparison of saved results. */
#include <math.h>
#include <string.h>

#include "document.h"
#include "origin.h"
#include "remarks.h"
#include "text.h"
#include "view.h"

/* Bars that differ by more than this factor get a logarithmic axis. */
#define WIDE_RANGE 1000

/* One entry of the document's "tables". */
struct layout {
    const json_t *document, *columns, *rows;
    const char *title;
    bool holds_commands; /* in every column but the first */
};

static struct layout read_layout(const json_t *document, const json_t *entry)
{
    const char *rows = field_text(entry, "rows");

    return (struct layout){
        .document = document,
        .columns = json_object_get(entry, "columns"),
        .rows = json_object_get(document, *rows ? rows : "results"),
        .title = field_text(entry, "title"),
        .holds_commands = field_flag(entry, "commands"),
    };
}

static const char *column_key(const struct layout *layout, size_t column)
{
    return field_text(json_array_get(layout->columns, column), "key");
}

static const char *column_title(const struct layout *layout, size_t column)
{
    const json_t *title = json_object_get(json_array_get(layout->columns, column), "title");

    return json_is_string(title) ? json_string_value(title) : column_key(layout, column);
}

static bool has_column(const struct layout *layout, const char *key)
{
    for (size_t i = 0; i < json_array_size(layout->columns); i++)
        if (strcmp(column_key(layout, i), key) == 0)
            return true;
    return false;
}

static enum column_kind column_kind(const struct layout *layout, size_t column)
{
    const char *key = column_key(layout, column);
    bool has_number = false, has_text = false, has_prose = false, has_reason = false;
    json_t *row;
    size_t i;

    json_array_foreach (layout->rows, i, row) {
        const json_t *value = json_object_get(row, key);

        has_number |= json_is_number(value);
        has_text |= value && !json_is_number(value) && !json_is_null(value);
        has_prose |= json_string_length(value) > strlen("unavailable");
        has_reason |= json_is_null(value) && *field_text(row, "reason");
    }
    if (strcmp(key, "remedy") == 0 || (strcmp(key, "value") == 0 && has_text) ||
        (layout->holds_commands && column > 0))
        return COLUMN_COMMAND;
    /* A column of nothing but nulls holds figures if its rows say why they are missing. */
    return (has_number && !has_prose) || (has_reason && !has_text) ? COLUMN_NUMBER : COLUMN_TEXT;
}

static double margin_of(struct arena *arena, const json_t *row, const char *key)
{
    return interval_margin(json_object_get(row, arena_printf(arena, "%s_ci", key)),
                           field_number(row, key));
}

static const char *source_text(struct arena *arena, const json_t *document, const json_t *row)
{
    return arena_join(arena, document_source(document, row), " ",
                      document_is_simulated(document, row)  ? "(simulated)"
                      : document_is_emulated(document, row) ? "(emulated)"
                                                            : "");
}

static void add_value(struct table *table, const struct layout *layout, const json_t *row,
                      size_t column, enum column_kind kind)
{
    struct arena *arena = table->arena;
    const char *key = column_key(layout, column);
    const json_t *value = json_object_get(row, key);
    const double margin = margin_of(arena, row, key);

    if (kind == COLUMN_NUMBER && (json_is_number(value) || json_is_null(value)))
        table_add_number(table, field_number(row, key),
                         margin > 0 ? arena_printf(arena, " +-%s", text_number(arena, margin))
                         : row_is_bounded(row, key) ? MARK_LOWER_BOUND
                                                    : "");
    else if (strcmp(key, "source") == 0 && source_is_known(field_text(row, key)))
        table_add_text(table, source_text(arena, layout->document, row));
    else
        table_add_text(table, value_text(arena, value));
}

static bool mixes_sources(const json_t *document, const json_t *rows)
{
    const char *source = document_source(document, NULL);
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (strcmp(document_source(document, row), source) != 0)
            return true;
    return false;
}

static void draw_table(struct page *page, const struct layout *layout)
{
    const size_t count = json_array_size(layout->columns);
    const bool adds_source =
        mixes_sources(layout->document, layout->rows) && !has_column(layout, "source");
    enum column_kind *kinds = arena_allocate(&page->arena, count, sizeof *kinds);
    json_t *row;
    size_t i;

    if (!kinds || count == 0)
        return;

    struct table *table = page_add_table(page, layout->title);
    for (i = 0; i < count; i++) {
        kinds[i] = column_kind(layout, i);
        table_add_column(table, kinds[i], column_title(layout, i));
    }
    if (adds_source)
        table_add_column(table, COLUMN_TEXT, "source");
    json_array_foreach (layout->rows, i, row) {
        for (size_t column = 0; column < count; column++)
            add_value(table, layout, row, column, kinds[column]);
        if (adds_source)
            table_add_text(table, source_text(&page->arena, layout->document, row));
    }
    if (!has_column(layout, "reason"))
        remarks_draw(
            page, layout->rows,
            arena_printf(&page->arena, "%s ",
                         arena_join(&page->arena, "Unavailable for", " ", column_title(layout, 0))),
            column_key(layout, 0), "reason");
}

static void draw_bars(struct page *page, const struct layout *layout, const char *unit)
{
    struct chart *chart = page_add_chart(page, CHART_GROUPED_BARS, layout->title, unit, NULL);
    double least = INFINITY, most = 0;
    json_t *row;
    size_t i;

    json_array_foreach (layout->rows, i, row)
        chart_add_category(chart,
                           value_text(&page->arena, json_object_get(row, column_key(layout, 0))));
    for (size_t column = 1; column < json_array_size(layout->columns); column++) {
        chart_add_series(chart, column_title(layout, column));
        json_array_foreach (layout->rows, i, row) {
            const double number = field_number(row, column_key(layout, column));

            chart_add_point(chart, (double)i, number,
                            row_is_bounded(row, column_key(layout, column)));
            least = number >= 1 ? fmin(least, number) : least;
            most = fmax(most, number);
        }
    }
    chart->logarithmic = most > WIDE_RANGE * least;
    if (chart->logarithmic)
        chart->x_label = arena_join(&page->arena, chart->x_label, " ", "(logarithmic)");
}

static void draw_histogram(struct page *page, const json_t *document, const json_t *histogram)
{
    struct chart *chart = page_add_chart(page, CHART_HISTOGRAM, field_text(histogram, "title"),
                                         field_text(histogram, "unit"), "trials (logarithmic)");
    json_t *series, *bin;
    size_t i, j;

    chart->logarithmic = true;
    /* Where the rows have several sources, the document's may not be the histogram's. */
    if (source_is_known(field_text(histogram, "source")))
        chart->source = origin_label(document, histogram);
    else if (mixes_sources(document, json_object_get(document, "results")))
        chart->source = "";
    json_array_foreach (json_object_get(histogram, "series"), i, series) {
        chart_add_series(chart, field_text(series, "name"));
        json_array_foreach (json_object_get(series, "bins"), j, bin) {
            double x, count;

            if (json_unpack(bin, "[FF]", &x, &count) == 0)
                chart_add_point(chart, x, count, false);
        }
    }
}

static bool has_lower_bound(const struct layout *layout)
{
    for (size_t i = 0; i < json_array_size(layout->rows); i++)
        for (size_t column = 0; column < json_array_size(layout->columns); column++)
            if (row_is_bounded(json_array_get(layout->rows, i), column_key(layout, column)))
                return true;
    return false;
}

static void draw(struct page *page, const json_t *document)
{
    bool shows_bound = false;
    json_t *entry;
    size_t i;

    page_add(page, BLOCK_FINDING, "%s", field_text(document, "finding"));
    json_array_foreach (json_object_get(document, "histograms"), i, entry)
        draw_histogram(page, document, entry);
    json_array_foreach (json_object_get(document, "tables"), i, entry) {
        const struct layout layout = read_layout(document, entry);
        const json_t *section = json_object_get(entry, "section");

        if (json_is_object(section))
            origin_draw_head(page, section, BLOCK_SECTION, field_text(section, "title"));
        if (json_is_string(json_object_get(entry, "bars")))
            draw_bars(page, &layout, field_text(entry, "bars"));
        draw_table(page, &layout);
        if (!shows_bound && has_lower_bound(&layout)) {
            page_add(page, BLOCK_ITEM, LOWER_BOUND_LEGEND);
            shows_bound = true;
        }
    }
}

/* The columns that name a row: those before the first figure, or else just the first. */
static size_t count_label_columns(const struct layout *layout)
{
    for (size_t column = 1; column < json_array_size(layout->columns); column++)
        if (column_kind(layout, column) == COLUMN_NUMBER)
            return column;
    return 1;
}

static const char *row_label(struct arena *arena, const struct layout *layout, const json_t *row,
                             size_t label_columns)
{
    const json_t *document = layout->document;
    const char *label = "";

    for (size_t i = 0; i < label_columns; i++)
        label = arena_join(arena, label, ", ",
                           value_text(arena, json_object_get(row, column_key(layout, i))));
    /* A row from another source must meet only rows from that source. */
    if (strcmp(document_source(document, row), document_source(document, NULL)) != 0)
        label = arena_join(arena, label, ", ", source_text(arena, document, row));
    return arena_printf(arena, "%s", label);
}

static void digest_table(struct digest *digest, const struct layout *layout)
{
    struct arena *arena = &digest->arena;
    const size_t label_columns = count_label_columns(layout);
    json_t *row;
    size_t i;

    for (size_t column = label_columns; column < json_array_size(layout->columns); column++) {
        const char *key = column_key(layout, column);
        const char *topic = arena_printf(
            arena, "%s", arena_join(arena, layout->title, ": ", column_title(layout, column)));
        const enum column_kind kind = column_kind(layout, column);
        const bool is_number = kind == COLUMN_NUMBER;

        json_array_foreach (layout->rows, i, row) {
            const json_t *value = json_object_get(row, key);

            digest_add(
                digest,
                (struct figure){
                    .role = FIGURE_HEADLINE,
                    .topic = topic,
                    .label = row_label(arena, layout, row, label_columns),
                    .text = is_number && !json_is_string(value) ? NULL : value_text(arena, value),
                    .is_command = kind == COLUMN_COMMAND,
                    .number = field_number(row, key),
                    .lower_bound = row_is_bounded(row, key),
                    .reason = field_text(row, "reason"),
                    .margin = margin_of(arena, row, key),
                    .negligible = 2,
                });
        }
    }
}

static void digest_rows(struct digest *digest, const json_t *document)
{
    json_t *entry;
    size_t i;

    json_array_foreach (json_object_get(document, "tables"), i, entry) {
        const struct layout layout = read_layout(document, entry);

        digest_table(digest, &layout);
    }
}

const struct view generic_view = {.draw = draw, .digest = digest_rows};
