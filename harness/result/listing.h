/* A listing: rows that a result saves together with their layout, as the studies, doctor, explain
 * and list do. It can be drawn by a reader that does not know the rows' struct. */
#ifndef LISTING_H
#define LISTING_H

#include "setup.h"

enum column_kind {
    COLUMN_UNSET, /* a kind that this version does not know; it is drawn as text */
    COLUMN_TEXT,
    COLUMN_NUMBER,
    COLUMN_COMMAND /* never wrapped, so that it can be pasted */
};

struct listing_column {
    const char *key, *title;
    enum column_kind kind;
    bool bounded; /* in a row that is marked as a lower bound, this figure is one */
    size_t place; /* not saved: of its key among the listing's */
};

struct listing_row {
    LIST(struct value) values; /* by the listing's keys; the last ones may be missing */
    /* From the values with these keys. */
    enum source source;
    const char *reason;
    bool lower_bound;
};

/* The heading of a listing and those after it, whose figures have an origin of their own. */
struct section {
    const char *title;
    struct origin origin;
};

struct listing {
    const char *title;
    const char *name;                    /* of the top-level list that holds the rows in JSON */
    LIST(struct listing_column) columns; /* those shown; without any, the rows are only saved */
    const char *bars;                    /* if set, chart it, with this unit */
    bool commands;                       /* every column but the first holds them */
    struct section section;

    text_list keys; /* of all the rows' scalar fields */
    LIST(struct listing_row) rows;
    struct records typed; /* the structs that the rows were made from, if any */
};

extern const struct schema listing_schema;

/* The listing takes the records. Its columns are the fields of `shown` that have a title; that is
 * the records' own schema, or one that picks from it, or NULL. */
struct listing listing_of_records(const char *title, const char *name, struct records records,
                                  const struct schema *shown);

/* For a listing whose columns are known only at run time. A key is added on its first use. */
void listing_add_column(struct listing *listing, const char *key, const char *title,
                        enum column_kind kind);
void listing_add_row(struct listing *listing);

/* In the last row. */
void listing_set(struct listing *listing, const char *key, struct value value);

size_t listing_place(struct listing *listing, const char *key);
struct value listing_value_at(const struct listing_row *row, size_t place);

/* With the row's mark of a lower bound, where that applies. */
struct value listing_value(const struct listing_row *row, const struct listing_column *column);

void listing_free(struct listing *listing);

#endif
