/* The faults that strike at some instruction: preempt, overflow and deschedule. */
#ifndef VPMU_FAULT_H
#define VPMU_FAULT_H

#include "machine.h"

#define TIMED_FAULTS (FAULT_PREEMPT | FAULT_OVERFLOW | FAULT_DESCHEDULE)

void fault_init_task(struct task *task, uint64_t seed);
void fault_strike_if_due(struct task *task);

/* On the task's clock; UINT64_MAX if no fault is ahead. */
uint64_t fault_next_time(const struct task *task);

/* Now and then interrupts the task right before its rdpmc, or arranges to right after it. */
void fault_near_rdpmc(struct task *task);

#endif
