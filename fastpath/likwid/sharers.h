/* Under perf_event: whether the program's other threads and processes had a region's CPU during it.
 * LIKWID would count their work too, and a thread's own counters do not. */
#ifndef LIKWID_SHARERS_H
#define LIKWID_SHARERS_H

#include "plan.h"

/* For the plan's CPUs, and for the tasks that the caller starts from now on, as LIKWID's events. */
HIDDEN int sharers_watch(struct rdpmc_error *error);
HIDDEN void sharers_forget(void);

/* For how many ticks they have had the CPU since that time. */
HIDDEN uint64_t sharers_ticks_since(uint32_t cpu, uint64_t ticks);

#endif
