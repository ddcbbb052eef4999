/* read(2), ioctl(2) and prctl(2) on perf events. A group of software events alone gives PASS_ON. */
#ifndef VPMU_PERF_FILE_H
#define VPMU_PERF_FILE_H

#include "machine.h"

#define PERF_IOCTL_TYPE '$'

int64_t perf_read(const struct task *caller, struct event *event, uint64_t buffer, uint64_t bytes);
int64_t perf_ioctl(const struct task *caller, struct event *event, uint32_t request,
                   uint64_t argument);

/* PR_TASK_PERF_EVENTS_ENABLE and _DISABLE. */
void perf_switch_owned(const struct task *owner, bool enable);

#endif
