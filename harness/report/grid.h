/* The rows of a run or a sweep, by method, kernel and event, and how their figures are marked. */
#ifndef REPORT_GRID_H
#define REPORT_GRID_H

#include <jansson.h>

#include "digest.h"
#include "names.h"
#include "page.h"

/* A difference between runs that is not worth a mention: the misses that two stray lines cause. */
#define NEGLIGIBLE_COUNT 16

/* For struct view. */
extern const char *const grid_name_fields[], *const grid_number_fields[];

struct grid {
    struct arena *arena;
    const json_t *document, *rows;
    struct names methods; /* those with complete figures first, then those with lower bounds */
    struct names kernels, events;
    json_t *by_key;       /* rows, by their three names */
    json_t *descriptions; /* the document's "events", by name */

    /* What the tables have shown so far, and the legend must therefore explain. */
    bool shows_interval, shows_noise, shows_locked, shows_missing, shows_bound;
};

void grid_init(struct grid *grid, struct arena *arena, const json_t *document);
void grid_free(struct grid *grid);

/* NULL if there is none. */
const json_t *grid_row(const struct grid *grid, const char *method, const char *kernel,
                       const char *event);

/* Whether the event counts what the portable alias names, however it was spelt. */
bool grid_event_is(const struct grid *grid, const char *event, const char *alias);

/* The event's name, marked if the CPU counts something else for it. */
const char *grid_event_title(const struct grid *grid, const char *event);

/* Adds a row's figure with its marks. `narrow` tables abbreviate "unavailable". */
void grid_add_figure(struct grid *grid, struct table *table, const json_t *row, const char *field,
                     bool narrow);

/* Explains the marks, as items of a list. */
void grid_draw_marks(const struct grid *grid, struct page *page);

/* Gives each distinct reason once, with the rows that it holds for. */
void grid_draw_unavailable(const struct grid *grid, struct page *page);

/* Every row's plain error. `swept` rows also differ in their size and the events read. */
void grid_digest(const struct grid *grid, struct digest *digest, bool swept);

#endif
