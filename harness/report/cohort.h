/* Runs that may be compared (one command, one source), lined up figure by figure and judged. */
#ifndef REPORT_COHORT_H
#define REPORT_COHORT_H

#include "digest.h"

struct entry {
    const struct figure *figure; /* NULL if the run does not have it */
    bool odd;
};

/* One figure across the runs. */
struct lineup {
    const struct figure *first;
    struct entry *entries; /* by run */
    size_t present, measured, odd;
    double lowest, median, highest; /* NAN if none was measured */
    const char *usual;              /* the state of most runs, or NULL if they disagree */
};

struct cohort {
    const struct digest **runs;
    const char **names; /* by run: the shortest that tell them apart */
    size_t run_count;
    struct lineup *lineups;
    size_t lineup_count;
};

/* Sorts the digests that have a path into cohorts, in the arena. Returns how many. */
size_t cohorts_form(struct cohort **cohorts, struct arena *arena, const struct digest *digests,
                    size_t count);

/* The figure's text, "unavailable", or STATE_MEASURED for a number. */
const char *figure_state(const struct figure *figure);
#define STATE_MEASURED "measured"

#endif
