/* The windows of papi_rdpmc_measure. Each prepares, reads the counters, makes two calls and reads
 * again. `copies` of the calls run the task, and the others a bare ret, so that the calls cancel
 * in a difference. */
#ifndef MEASURE_WINDOW_H
#define MEASURE_WINDOW_H

#include "papi_component/papi_rdpmc.h"

#define COPY_COUNTS 3 /* 0, 1 and 2 */

/* Gives a count for each of the reader's events. PAPI_OK, PAPI_RDPMC_DISTURBED or PAPI_ECLOST. */
typedef int measure_window(papi_rdpmc_reader_t *reader, const papi_rdpmc_task_t *task,
                           uint32_t copies, long long counts[PAPI_RDPMC_EVENTS_MAX]);

/* It touches one cache line, which holds the calls' return address. */
measure_window measure_window_direct;

/* It survives preemption and overflow, and reads the kernel's pages. */
measure_window measure_window_locked;

#endif
