/* The user pages that this process has mapped. */
#ifndef VPMU_MAPPING_H
#define VPMU_MAPPING_H

#include "machine.h"

void mapping_init(void);

/* Serves the guest's mmap of an event's descriptor; `arguments` are the system call's. */
int64_t mapping_create(ThreadId thread, struct event *event, const uint64_t arguments[6]);

/* Linux's default: only while the process has a hardware event mapped. */
bool mapping_permits_rdpmc(void);

/* In a forked child, which has none of them. */
void mapping_forget_all(void);

#endif
