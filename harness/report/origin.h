/* Says where a result's figures come from: the source, the host, and how to measure them again. */
#ifndef ORIGIN_H
#define ORIGIN_H

#include "figures.h"
#include "page.h"

/* A few words for a title or a chart; "" without a source. */
const char *origin_label(struct origin origin);

/* `kind` is BLOCK_TITLE or BLOCK_SECTION. */
void origin_draw_title(struct page *page, const struct result *result, enum block_kind kind,
                       const char *title);

/* The remedy, the source, the host and the warnings. */
void origin_draw_head(struct page *page, const struct result *result);

void origin_draw_section(struct page *page, const struct section *section);

/* The notes, the date, the versions and the command line. */
void origin_draw_foot(struct page *page, const struct result *result);

/* The set-up, in so far as it may explain a difference between runs. */
void origin_list_figures(figure_list *figures, const struct result *result);

/* "32K 8-way"; NULL if it is unknown. */
const char *origin_cache(struct host_cache cache);

#endif
