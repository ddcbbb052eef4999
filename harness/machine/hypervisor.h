/* What stands between this process and the CPU, by CPUID. */
#ifndef HYPERVISOR_H
#define HYPERVISOR_H

#include <stdbool.h>

/* Its name or signature; NULL on bare metal. */
const char *hypervisor_name(void);

/* This very process runs on the virtual PMU. */
bool inside_virtual_pmu(void);

#endif
