/* The rows of a run or a sweep, by method, kernel and event, and how their figures are marked. */
#ifndef GRID_H
#define GRID_H

#include "figures.h"
#include "page.h"

/* A difference between runs that is not worth a mention: the misses that two stray lines cause. */
#define NEGLIGIBLE_COUNT 16

#define MARK_LOCKED "!"

struct grid {
    const struct result *result;
    text_list methods; /* those with complete figures first, then those with lower bounds */
    text_list kernels, events;
    GHashTable *rows, *descriptions; /* by their names */

    /* What the tables have shown so far, and the legend must therefore explain. */
    bool shows_interval, shows_noise, shows_locked, shows_missing, shows_bound, shows_incomplete;
};

struct grid grid_of(const struct result *result);
void grid_free(struct grid *grid);

/* NULL if there is none. */
const struct run_row *grid_row(const struct grid *grid, const char *method, const char *kernel,
                               const char *event);
const struct event_description *grid_description(const struct grid *grid, const char *event);

bool grid_has_counts(const struct grid *grid, const char *method);

/* Whether the event counts what the portable alias names, however it was spelt. */
bool grid_event_is(const struct grid *grid, const char *event, const char *alias);

/* The event's name, marked if the CPU counts something else for it. */
const char *grid_event_title(const struct grid *grid, const char *event);

/* Adds a row's figure with its marks. `narrow` tables abbreviate "unavailable". */
void grid_add_figure(struct grid *grid, struct table *table, const struct run_row *row,
                     enum quantity quantity, bool narrow);

/* Explains the marks that have been shown since the last call, as items of a list. */
void grid_draw_marks(struct grid *grid, struct page *page);

/* Names the events in which a kernel's first run differs from its second. */
void grid_draw_first_runs(const struct grid *grid, struct page *page);

/* Gives each distinct reason once, with the rows that it holds for. */
void grid_draw_unavailable(const struct grid *grid, struct page *page);

/* A row's figure, for a comparison. The row may be NULL. */
struct figure grid_figure(const struct run_row *row, enum quantity quantity, const char *topic,
                          const char *label);

/* What a kernel counts, for a comparison. */
struct figure grid_count_figure(const struct result *result, enum run_order order,
                                const char *kernel, const char *event, struct value value,
                                const char *reason);

/* Those of the user's kernel in a run or a sweep, if it has one. */
void grid_list_counts(const struct grid *grid, figure_list *figures);

/* Every row's plain error. */
void grid_list_figures(const struct grid *grid, figure_list *figures);

#endif
