/* A report before it has a format: a list of paragraphs, tables and charts. Views build one, and
 * formats write it. All text is cleaned as it comes in; formats escape it for their own syntax. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "arena.h"

enum column_kind {
    COLUMN_TEXT,
    COLUMN_NUMBER,
    COLUMN_COMMAND, /* never wrapped, so that it can be pasted */
};

struct column {
    enum column_kind kind;
    const char *title;
    const char *group; /* a title above neighbours that share it */
};

/* Follows a figure that is only a lower bound, in tables and in charts. */
#define MARK_LOWER_BOUND "+"
#define LOWER_BOUND_LEGEND                                                                         \
    MARK_LOWER_BOUND ": at least this. The window holds system calls, and the virtual PMU cannot " \
                     "see what the kernel's code adds and evicts."

struct cell {
    const char *text;
    const char *mark; /* follows a number: its interval, or a sign from the legend */
    bool faint;
};

struct table {
    struct arena *arena;
    const char *title;
    struct column *columns;
    size_t column_count;
    struct cell *cells; /* row after row */
    size_t cell_count;
};

enum chart_kind {
    CHART_STACKED_BARS, /* a point's x is the index of its category */
    CHART_GROUPED_BARS,
    CHART_LINES,
    CHART_HISTOGRAM, /* must be logarithmic */
};

struct point {
    double x, y;
    bool lower_bound;
};

struct series {
    const char *name;
    struct point *points;
    size_t point_count;
};

struct chart {
    struct arena *arena;
    enum chart_kind kind;
    const char *title, *source, *x_label, *y_label;
    bool x_is_size;   /* bytes, on a logarithmic axis */
    bool logarithmic; /* the values' axis; it still holds zero and negative values */
    const char **categories;
    size_t category_count;
    struct series *series;
    size_t series_count;
    const char *next_series; /* named, but still without a point */
};

enum block_kind {
    BLOCK_TITLE,
    BLOCK_SECTION, /* starts figures from another source */
    BLOCK_HEADING,
    BLOCK_SOURCE,
    BLOCK_FINDING,
    BLOCK_TEXT,
    BLOCK_WARNING,
    BLOCK_ITEM,
    BLOCK_COMMAND,
    BLOCK_TABLE,
    BLOCK_CHART,
};

struct block {
    enum block_kind kind;
    const char *text;
    struct table *table;
    struct chart *chart;
};

struct page {
    struct arena arena;
    struct block *blocks;
    size_t block_count;
    const char *source; /* of the figures being added; each chart repeats it */

    /* Handed out when memory runs out, so that views need no checks. */
    struct table spare_table;
    struct chart spare_chart;
};

void page_add(struct page *page, enum block_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Add every column, then the cells row by row. The first column names the rows. */
struct table *page_add_table(struct page *page, const char *title);
void table_add_column(struct table *table, enum column_kind kind, const char *title);
void table_add_grouped_column(struct table *table, const char *group, const char *title);
void table_add_cell(struct table *table, struct cell cell);
void table_add_text(struct table *table, const char *text);
/* NAN is unavailable. */
void table_add_number(struct table *table, double number, const char *mark);

size_t table_row_count(const struct table *table);
const struct cell *table_cell(const struct table *table, size_t row, size_t column);
/* The number of columns from `first` on that share its group; 1 if it has none. */
size_t table_group_size(const struct table *table, size_t first);
bool table_has_groups(const struct table *table);

struct chart *page_add_chart(struct page *page, enum chart_kind kind, const char *title,
                             const char *x_label, const char *y_label);
void chart_add_category(struct chart *chart, const char *name);
/* A series that gets no point is left out. */
void chart_add_series(struct chart *chart, const char *name);
/* To the newest series. What was not measured, NAN, is left out. */
void chart_add_point(struct chart *chart, double x, double y, bool lower_bound);
bool chart_is_empty(const struct chart *chart);

#endif
