/* The counters that LIKWID is given, and whether it may have them. */
#ifndef LIKWID_COUNTERS_H
#define LIKWID_COUNTERS_H

#include "job/job.h"
#include "machine/counter_use.h"

#define ADVICE_FORCE "give --likwid-force to take the counters anyway"

/* Each fills in an ECX for each of the job's events. */

/* For a LIKWID that programs the registers itself, directly or through its daemon. */
int likwid_counters_by_msr(uint32_t *counters, const struct job *job, const struct rdpmc_cpu *cpu,
                           const struct counter_use *use, struct rdpmc_error *error);

/* For a perf_event build, in which a counter's name only says how the event is opened. */
int likwid_counters_by_perf_event(uint32_t *counters, const struct job *job,
                                  const struct rdpmc_cpu *cpu, struct rdpmc_error *error);

#endif
