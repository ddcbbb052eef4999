/* Says where a result's figures come from: the source, the host, and how to measure them again. */
#ifndef REPORT_ORIGIN_H
#define REPORT_ORIGIN_H

#include <jansson.h>

#include "page.h"

struct library {
    const char *key; /* in the document's "versions" */
    const char *name;
};

/* Ends with a NULL key. */
extern const struct library origin_libraries[];

/* A few words for a title or a chart, on the document or one of its rows; "" without a source. */
const char *origin_label(const json_t *document, const json_t *row);

/* "32K 8-way", or "". */
const char *origin_l1d(struct arena *arena, const json_t *host);

/* The title (a BLOCK_TITLE or BLOCK_SECTION), the remedy, the source, the host and the warnings. */
void origin_draw_head(struct page *page, const json_t *document, enum block_kind kind,
                      const char *title);

/* The notes, the date, the versions and the command line. */
void origin_draw_foot(struct page *page, const json_t *document);

#endif
