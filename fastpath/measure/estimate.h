/* From the counts of a task's runs to the figures of papi_rdpmc_measure and of count. */
#ifndef MEASURE_ESTIMATE_H
#define MEASURE_ESTIMATE_H

#include "papi_component/events/event.h"
#include "papi_component/papi_rdpmc.h"

enum measure_run {
    MEASURE_LEAD_IN, /* like the first, but our own work may have evicted some of its data */
    MEASURE_FIRST,   /* after prepare */
    MEASURE_STEADY,  /* straight after another */
    MEASURE_RUNS
};

/* One repetition, by enum measure_run and by event. */
struct measure_sample {
    int64_t counts[MEASURE_RUNS][PAPI_RDPMC_EVENTS_MAX];
};

/* The counts of one event, by repetition and enum measure_run. */
struct measure_series {
    double (*runs)[MEASURE_RUNS];
    uint32_t count;
    bool is_exact; /* neither the cache nor an interrupt changes what it counts */
    bool varies;   /* the runs differ by more than layout and noise explain */
    double *work;  /* room for `count` values */
};

struct measure_estimate {
    double value;
    papi_rdpmc_interval_t interval;
};

struct measure_figures {
    struct measure_estimate first, steady, mean;
    double max;
};

/* Whether no layout and no interrupt explains that an event counted `other`, and not `usual`. */
bool measure_differs(double other, double usual);

/* Fills a series with the event in that slot of the samples. Our own evictions are taken out of the
 * lead-ins. */
void measure_settle(struct measure_series *series, const struct measure_sample *samples,
                    uint32_t slot, const struct rdpmc_event *event, const struct rdpmc_core *core);

/* A figure is NAN if one of its runs is. */
struct measure_figures measure_figures_of(const struct measure_series *series);

/* For a count of events: a figure below 0 becomes 0 if its interval reaches that, and else NAN. */
void measure_refuse_negative(struct measure_figures *figures);
#define MEASURE_NEGATIVE "it is below 0, since more is taken out than the code itself counts"

/* A 95% interval for the median runs from the value of this rank to the same rank from the top,
 * whatever the distribution. 0 with fewer than six values, which are too few for one. */
uint32_t measure_interval_rank(uint32_t count);

void measure_sort(double *values, uint32_t count);

#endif
