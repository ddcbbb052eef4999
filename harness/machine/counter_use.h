/* Which counters of a CPU somebody uses, found without programming one. */
#ifndef COUNTER_USE_H
#define COUNTER_USE_H

#include "papi_component/counters/group.h"

struct counter_use {
    bool known;
    uint32_t general, fixed; /* bit n: counter n */
};

/* Of the CPU that the caller is pinned to. Without root, a counter that holds a count is in use. */
struct counter_use counter_use_here(const struct rdpmc_cpu *cpu);

/* Permits rdpmc until the group is closed, and programs nothing. */
bool counter_use_permit_rdpmc(struct rdpmc_group *group, const struct rdpmc_cpu *cpu);

#endif
