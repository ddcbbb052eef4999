/* A classic puzzle: it measures, fills the result, and draws the finding from its own numbers. */
#ifndef STUDY_H
#define STUDY_H

#include "analysis/analysis.h"
#include "timing/histogram.h"

struct study {
    const char *name, *question;
    bool works_by_clock; /* so it needs no counters at all */
    int (*run)(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error);
};

/* Declares the file's study. The arguments set the members. */
#define STUDY(...)                                                                                 \
    static const struct study *const study_entry __attribute__((used, section("studies"))) =       \
        &(const struct study)                                                                      \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* In the order of harness.am; NULL past the last. */
const struct study *study_at(size_t position);

int study_run(const struct study *study, struct result *result, struct request *request,
              struct rdpmc_error *error);

/* Adds a chart, and returns it for study_add_series. */
struct histogram_chart *study_add_histogram(struct result *result, const char *title,
                                            const char *unit);
void study_add_series(struct histogram_chart *chart, const char *name,
                      const struct histogram *histogram);

#endif
