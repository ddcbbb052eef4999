/* Linux lets a process use rdpmc while it has any hardware event mapped, even a disabled one. */
#ifndef LIKWID_PERMIT_H
#define LIKWID_PERMIT_H

#include "fastpath/interpose.h"
#include "papi_component/counters/cpu.h"

/* A forked child keeps the permission. */
HIDDEN int permit_rdpmc(const struct rdpmc_cpu *cpu, struct rdpmc_error *error);
HIDDEN void permit_revoke(void);

#endif
