/* Reads the counters' model-specific registers through /dev/cpu/N/msr. Nothing here writes one. */
#ifndef RDPMC_MSR_H
#define RDPMC_MSR_H

#include "../events/event.h"

#include <unistd.h>

#define MSR_INTEL_FIXED_CONTROL 0x38d
#define MSR_INTEL_GLOBAL_CONTROL 0x38f
#define MSR_AMD_GLOBAL_CONTROL 0xc0000301
#define GLOBAL_CONTROL_FIXED_SHIFT 32
#define FIXED_CONTROL_BITS 4 /* for each fixed counter: OS, USR, any thread, interrupt */
#define FIXED_CONTROL_DOMAINS 0x3

/* A descriptor, or a negative errno. It needs root. */
int rdpmc_msr_open(uint32_t cpu);

static inline bool rdpmc_msr_read(int device, uint32_t address, uint64_t *value)
{
    return pread(device, value, sizeof *value, address) == sizeof *value;
}

/* The register of the counter that rdpmc selects by `ecx`, and the one that sets it up. */
uint32_t rdpmc_msr_of_counter(enum rdpmc_vendor vendor, uint32_t ecx);
uint32_t rdpmc_msr_of_control(enum rdpmc_vendor vendor, uint32_t ecx);

/* The counter's event select, or a fixed counter's four bits; 0 if it is not enabled there. */
uint64_t rdpmc_msr_setting(int device, enum rdpmc_vendor vendor, uint32_t ecx);

#endif
