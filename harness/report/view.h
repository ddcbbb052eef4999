/* A view knows one command's document: how to draw it, and what to compare with other runs. */
#ifndef REPORT_VIEW_H
#define REPORT_VIEW_H

#include <jansson.h>

#include "digest.h"
#include "page.h"

struct view {
    const char *title; /* unless the document has one */
    void (*draw)(struct page *page, const json_t *document);
    void (*digest)(struct digest *digest, const json_t *document);

    /* What a saved file is checked for: lists that end with NULL, or are NULL themselves. */
    const char *const *name_fields;   /* every row has these strings */
    const char *const *number_fields; /* numbers, null or absent */
};

extern const struct view run_view, sweep_view, timing_view, blame_view, generic_view;

/* NULL for a command that this version does not know. */
const struct view *view_find(const json_t *document);

/* The whole page. The document's view must be known. */
void view_draw(struct page *page, const json_t *document);

/* A run may end with timings, which have another source and so a digest of their own. */
#define MOST_DIGESTS 2

/* Returns how many of the zeroed digests it filled. */
size_t view_digest(struct digest digests[MOST_DIGESTS], const json_t *document, const char *path);

#endif
