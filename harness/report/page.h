/* A report before it has a format: a list of paragraphs, tables and charts. Views build one, and
 * formats write it. Text is made printable as it comes in; formats escape it for their syntax. */
#ifndef PAGE_H
#define PAGE_H

#include "result/listing.h"

struct column {
    enum column_kind kind;
    const char *title;
    const char *group; /* a title above neighbours that share it */
};

/* Follows a figure that is only a lower bound, in tables and in charts. */
#define MARK_LOWER_BOUND "+"
#define LOWER_BOUND_LEGEND                                                                         \
    MARK_LOWER_BOUND ": at least this. The API makes system calls, and the virtual PMU cannot "    \
                     "see what the kernel's code adds and evicts."

/* What a colour says of a figure. */
enum tone {
    TONE_NONE,
    TONE_GOOD,
    TONE_POOR, /* an error that is easy to remove */
    TONE_BAD,
    TONE_WORST /* one that nothing removes */
};

struct cell {
    const char *text;
    const char *mark; /* follows a number: its interval, or a sign from the legend */
    bool faint;
    enum tone tone;
};

struct table {
    const char *title;
    size_t name_width; /* set in one of several short tables that line up, and need no rule */
    LIST(struct column) columns;
    LIST(struct cell) cells; /* row after row */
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
    enum tone tone;
    LIST(struct point) points;
};

struct chart {
    enum chart_kind kind;
    const char *title, *source, *x_label, *y_label;
    bool x_is_size;   /* bytes, on a logarithmic axis */
    bool logarithmic; /* the values' axis; it still holds zero and negative values */
    text_list categories;
    LIST(struct series) series;
    struct series next_series; /* named, but still without a point */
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
    BLOCK_FOLD, /* what follows, up to BLOCK_UNFOLD, is shown when the reader asks */
    BLOCK_UNFOLD,
};

struct block {
    enum block_kind kind;
    const char *text;
    struct table *table;
    struct chart *chart;
};

/* What becomes of the parts that a first reading does not need. */
enum detail {
    DETAIL_OMITTED,
    DETAIL_FOLDED,
    DETAIL_SHOWN
};

struct page {
    enum detail detail;
    LIST(struct block) blocks;
    const char *source; /* of the figures being added; each chart repeats it */
};

/* An empty text adds nothing. */
void page_add(struct page *page, enum block_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_free(struct page *page);

/* Whether to draw a detail. If so, end it with page_end_detail. */
bool page_start_detail(struct page *page, const char *title);
void page_end_detail(struct page *page);

/* What some row says about itself. */
struct remark {
    const char *name, *text;
};

typedef LIST(struct remark) remark_list;

/* An item for each distinct text: `lead`, the names that have it, and the text. */
void page_add_remarks(struct page *page, const char *lead, remark_list remarks);

/* Add every column, then the cells row by row. The first column names the rows. */
struct table *page_add_table(struct page *page, const char *title);
void table_add_column(struct table *table, enum column_kind kind, const char *title);
void table_add_grouped_column(struct table *table, const char *group, const char *title);
void table_add_cell(struct table *table, struct cell cell);
void table_add_text(struct table *table, const char *text);
void table_judge_last_cell(struct table *table, enum tone tone);

/* NAN is unavailable. */
void table_add_number(struct table *table, double number, const char *mark);

size_t table_row_count(const struct table *table);
const struct column *table_column(const struct table *table, size_t column);
const struct cell *table_cell(const struct table *table, size_t row, size_t column);

/* The number of columns from `first` on that share its group; 1 if it has none. */
size_t table_group_size(const struct table *table, size_t first);
bool table_has_groups(const struct table *table);

struct chart *page_add_chart(struct page *page, enum chart_kind kind, const char *title,
                             const char *x_label, const char *y_label);
void chart_add_category(struct chart *chart, const char *name);

/* A series that gets no point is left out. */
void chart_add_series(struct chart *chart, const char *name);
void chart_add_judged_series(struct chart *chart, const char *name, enum tone tone);

/* To the newest series. What was not measured, NAN, is left out. */
void chart_add_point(struct chart *chart, double x, double y, bool lower_bound);

/* Whether it is a table without rows or a chart without points, which formats leave out. */
bool block_is_empty(const struct block *block);

#endif
