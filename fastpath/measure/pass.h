/* One pass of papi_rdpmc_measure: all repetitions, for as many events as get counters together. */
#ifndef MEASURE_PASS_H
#define MEASURE_PASS_H

#include "papi_component/counters/group.h"
#include "window.h"

/* One repetition's counts, by copies and event. */
struct measure_sample {
    long long counts[COPY_COUNTS][PAPI_RDPMC_EVENTS_MAX];
};

struct measure_pass {
    const struct rdpmc_event *events;
    uint32_t count;                 /* at most PAPI_RDPMC_EVENTS_MAX */
    struct measure_sample *samples; /* one for each of the task's repetitions */
    uint32_t discarded;
    bool locked;
};

/* Lowers `count` to the events that it took, which are the first; after an error, the last of those
 * is the one that failed. The task has its repetitions filled in. */
int measure_pass_run(struct measure_pass *pass, const struct rdpmc_cpu *cpu,
                     const papi_rdpmc_task_t *task, struct rdpmc_error *error);

#endif
