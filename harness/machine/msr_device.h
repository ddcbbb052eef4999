/* Reads model-specific registers through /dev/cpu/N/msr. Nothing here writes one. */
#ifndef MSR_DEVICE_H
#define MSR_DEVICE_H

#include "rdpmc_event.h"

#include <unistd.h>

#define MSR_INTEL_FIXED_CONTROL 0x38d
#define MSR_INTEL_GLOBAL_CONTROL 0x38f
#define FIXED_CONTROL_BITS 4 /* for each fixed counter: OS, USR, any thread, interrupt */
#define FIXED_CONTROL_DOMAINS 0x3

/* A descriptor, or a negative errno with the remedy. */
int msr_device_open(uint32_t cpu, struct rdpmc_error *error);

static inline bool msr_device_read(int device, uint32_t address, uint64_t *value)
{
    return pread(device, value, sizeof *value, address) == sizeof *value;
}

/* The register of the counter that rdpmc selects by `ecx`, and of a general counter's event. */
uint32_t msr_of_counter(enum rdpmc_vendor vendor, uint32_t ecx);
uint32_t msr_of_event_select(enum rdpmc_vendor vendor, uint32_t index);

/* The value that makes a general counter count `raw`. */
uint64_t event_select_value(uint64_t raw, enum rdpmc_domain domain);

/* The ECX of the Intel fixed counter that counts `raw`; 0 if none does. */
uint32_t fixed_counter_of(uint64_t raw);

#endif
