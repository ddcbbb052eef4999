/* Runs that may be compared (one command, one source), lined up figure by figure and judged. */
#ifndef OUTLIERS_H
#define OUTLIERS_H

#include "report/figures.h"

#define STATE_MEASURED "measured"

/* A saved result, or the timings that end one. */
struct saved_run {
    const struct result *file;
    struct origin origin;
    const char *title;
    const char *name;   /* the shortest that tells it from the others */
    const char *kernel; /* the last that it has counts of, or NULL */
    figure_list figures;
};

struct run_figure {
    const struct figure *figure; /* NULL if the run does not have it */
    bool odd;
};

/* One figure across the runs. */
struct figure_spread {
    const struct figure *first;
    struct run_figure *by_run;
    size_t present, measured, odd;
    double lowest, median, highest; /* NAN if none was measured */
    const char *usual;              /* the state of most runs, or NULL if they disagree */
};

struct run_set {
    LIST(struct saved_run) runs;
    LIST(struct figure_spread) spreads;
};

typedef LIST(struct run_set) run_sets;

run_sets run_sets_of(struct result *const *results, size_t count);
void run_sets_free(run_sets *sets);

/* The figure's text, "unavailable", or STATE_MEASURED for a number. */
const char *figure_state(const struct figure *figure);

/* NULL unless it is unavailable. */
const char *figure_reason(const struct figure *figure);

/* A section of its own: the runs side by side if they are few, else the range of each figure. */
void side_by_side_add(struct result *comparison, const struct run_set *set);

#endif
