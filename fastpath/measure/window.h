/* The window of papi_rdpmc_measure and of count. It runs a task three times, and counts each run:
 *
 *     prepare; lead-in; prepare; first; steady       or       prepare; lead-in; steady; prepare;
 * first
 *
 * The lead-in brings back what our own work since the last window has evicted. */
#ifndef MEASURE_WINDOW_H
#define MEASURE_WINDOW_H

#include "estimate.h"
#include "fastpath/interpose.h"

typedef void measure_function(void *argument, size_t size);

struct measure_task {
    measure_function *prepare, *run;
    measure_function *empty; /* the way into `run` and out of it, with nothing between */
    void *argument;
    size_t size;
    void (*on_progress)(void); /* optional: is called between any few runs */
};

/* A bare ret. */
HIDDEN measure_function measure_nothing;

struct measure_window {
    const struct measure_task *task;
    papi_rdpmc_reader_t *reader;
    papi_rdpmc_fence_t fence;
    bool is_empty;     /* the task's `empty` takes the place of its `run` */
    bool steady_early; /* the second of the two orders */
    bool locked;       /* it survives preemption and overflow, and reads the kernel's pages */
};

/* PAPI_OK, PAPI_RDPMC_DISTURBED or PAPI_ECLOST. A locked window that is disturbed still has counts,
 * which include a read that started again. */
int measure_window_take(const struct measure_window *window, struct measure_sample *sample);

#endif
