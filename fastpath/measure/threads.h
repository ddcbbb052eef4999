/* Whether other threads or processes do part of a task's work, which its counters would not see. */
#ifndef MEASURE_THREADS_H
#define MEASURE_THREADS_H

#include "window.h"

struct measure_threads {
    const struct measure_task *task;
    bool owns_process; /* every thread is the task's, so one that never sleeps works for it */
    struct other_thread *others;
    size_t count;
};

/* Before the task is measured. Set the first two members, and zero the rest. */
void measure_threads_watch(struct measure_threads *threads);

/* Afterwards. If any other thread has run since, it runs the task again to see whether the task was
 * the cause; that is -EOPNOTSUPP. An error in `status` is passed on, and nothing runs then. */
int measure_threads_check(struct measure_threads *threads, int status, struct rdpmc_error *error);

#endif
