/* The device /dev/cpu/N/msr. */
#ifndef VPMU_MSR_FILE_H
#define VPMU_MSR_FILE_H

#include "descriptor.h"

/* As with Linux's driver, the position stays, and a longer transfer repeats the same register. */
int64_t msr_transfer(struct task *caller, int fd, const struct descriptor *device, uint64_t buffer,
                     uint64_t bytes, bool writing);

int64_t msr_seek(int fd, const struct descriptor *device, int64_t offset, uint32_t whence);

#endif
