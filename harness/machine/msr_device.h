/* The msr device with the remedy for its absence, and what its registers hold for an event. */
#ifndef MSR_DEVICE_H
#define MSR_DEVICE_H

#include "papi_component/counters/msr.h"

/* A descriptor; -EACCES without root, or -ENOENT without the driver. */
int msr_device_open(uint32_t cpu, struct rdpmc_error *error);

/* What opening it takes, as a mask of remedies. */
uint32_t msr_device_remedies(uint32_t cpu);

/* The value that makes a general counter count `raw`. */
uint64_t event_select_value(uint64_t raw, enum rdpmc_domain domain);

/* The ECX of the Intel fixed counter that counts `raw`; 0 if none does. */
uint32_t fixed_counter_of(uint64_t raw);

#endif
