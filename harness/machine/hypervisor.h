/* What stands between this process and the CPU, by CPUID. */
#ifndef HYPERVISOR_H
#define HYPERVISOR_H

#include <stdbool.h>

/* Its name or signature; NULL on bare metal. */
const char *hypervisor_name(void);

/* This very process runs on the virtual PMU. */
bool inside_virtual_pmu(void);

/* QEMU's software CPU, whose counters and clock are emulated. */
#define EMULATOR_SIGNATURE "TCGTCGTCGTCG"
bool inside_emulator(void);

/* "real" or "emulated": the CPU that the clock measures. */
const char *clock_cpu_kind(void);

#endif
