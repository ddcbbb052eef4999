/* Linux lets a process use rdpmc while it has any hardware event mapped, even a disabled one.
 *
 * The event is opened before LIKWID programs the counters, since that makes Linux write its own
 * events back. It is mapped afterwards, and only if the front serves: a LIKWID that finds rdpmc
 * permitted as it starts changes its way of reading, and crashes if the permission goes. */
#ifndef LIKWID_PERMIT_H
#define LIKWID_PERMIT_H

#include "fastpath/interpose.h"
#include "papi_component/counters/cpu.h"

/* A descriptor, or an error. */
HIDDEN int permit_open(const struct rdpmc_cpu *cpu, struct rdpmc_error *error);

/* For good, and for forked children too. The descriptor may then be closed. */
HIDDEN int permit_rdpmc(int event, struct rdpmc_error *error);

#endif
