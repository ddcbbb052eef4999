/* Under perf_event: whether the program's other threads and processes had a region's CPU during it.
 * LIKWID would count their work too, and a thread's own counters do not. */
#ifndef LIKWID_SHARERS_H
#define LIKWID_SHARERS_H

#include "plan.h"

/* For the plan's CPUs, and for the tasks that the caller starts from now on, as LIKWID's events. */
HIDDEN int sharers_watch(struct rdpmc_error *error);
HIDDEN void sharers_forget(void);

/* It changes whenever one of the program's tasks gets or leaves the CPU. */
HIDDEN uint64_t sharers_switches(uint32_t cpu);

/* The part of the last `seconds` for which they had the CPU, from 0 to 1. */
HIDDEN double sharers_part(uint32_t cpu, double seconds);

#endif
