/* A view knows one kind of result: how to draw it, and what to compare with other runs. */
#ifndef VIEW_H
#define VIEW_H

#include "figures.h"
#include "page.h"

struct view {
    const char *title; /* unless the result has one */
    void (*draw)(struct page *page, const struct result *result);
    void (*list_figures)(figure_list *figures, const struct result *result);
    /* What comes straight after the title; may be NULL. */
    void (*draw_lead)(struct page *page, const struct result *result);
};

extern const struct view run_view, sweep_view, timing_view, blame_view, audit_view, count_view,
    listings_view;

const char *view_title(const struct result *result);

/* The whole page. */
void view_draw(struct page *page, const struct result *result);

/* With those of the set-up. A run's timings have another source, and are not among them. */
figure_list view_figures(const struct result *result);

/* Whether a run's timings have some API's false misses or lines. If not, they are only a detail. */
bool timing_shows_damage(const struct result *timing);

#endif
