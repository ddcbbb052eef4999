/* A classic puzzle: it measures, fills the document, and draws "finding" from its own numbers. */
#ifndef STUDY_H
#define STUDY_H

#include "measure/session.h"
#include "timing/histogram.h"

struct study {
    const char *name, *question;
    bool works_by_clock; /* so it needs no counters at all */
    int (*run)(json_t *document, const struct session *session, struct settings settings,
               struct rdpmc_error *error);
};

extern const struct study study_hot_array, study_single_load, study_per_access, study_flushed_line,
    study_perf_vs_papi;

/* Ends with NULL. */
extern const struct study *const studies[];

/* Appends a sentence to the finding. */
void study_conclude(json_t *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends a chart, and returns it for study_add_series. */
json_t *study_add_histogram(json_t *document, const char *title, const char *unit);
void study_add_series(json_t *chart, const char *name, const struct histogram *histogram);

#endif
