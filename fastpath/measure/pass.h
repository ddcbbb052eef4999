/* One pass of papi_rdpmc_measure or of count: all repetitions, for events that count together. */
#ifndef MEASURE_PASS_H
#define MEASURE_PASS_H

#include "papi_component/counters/group.h"
#include "window.h"

/* In so many repetitions, a task that is slow on every 2nd, 3rd, 4th, 6th, 8th or 12th call has its
 * exact mean. */
#define MEASURE_REPETITIONS_STEP 8

struct measure_pass {
    const struct measure_task *task;
    const struct rdpmc_cpu *cpu;
    const struct rdpmc_event *events;
    uint32_t count; /* at most PAPI_RDPMC_EVENTS_MAX */
    papi_rdpmc_fence_t fence;
    uint32_t repetitions;
    double
        seconds;  /* if not 0, it stops after so long, at a multiple of MEASURE_REPETITIONS_STEP */
    bool is_warm; /* the task has just run, so no window is discarded first */

    struct measure_sample *samples; /* for each repetition, with the empty window taken out */
    uint32_t done, discarded;
    bool locked;
};

/* Lowers `count` to the first events that get counters together, or to 1. */
void measure_pass_fit(struct measure_pass *pass);

/* -EBUSY if no counters come free, and -ESTALE if it keeps losing them. */
int measure_pass_run(struct measure_pass *pass, struct rdpmc_error *error);

#endif
