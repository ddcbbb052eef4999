/* What can be learnt of a counter that someone else programmed. The caller is pinned to its CPU,
 * and has an event mapped, so that it may use rdpmc. */
#ifndef RDPMC_BARE_H
#define RDPMC_BARE_H

#include "cpu.h"

/* Over a short loop and a system call. A counter of a rare event runs without advancing. */
bool rdpmc_bare_advances(uint32_t ecx);

/* -ENODATA if the counter certainly does not count what was programmed into it. */
int rdpmc_bare_check(const struct rdpmc_cpu *cpu, uint32_t cpu_number, uint32_t ecx,
                     struct rdpmc_error *error);

#endif
