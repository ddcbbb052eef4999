/* perf_event_open(2), and the end of events that nobody holds any longer. */
#ifndef VPMU_PERF_OPEN_H
#define VPMU_PERF_OPEN_H

#include "machine.h"

int64_t perf_open(struct task *caller, uint64_t attr_address, int32_t pid, int32_t cpu,
                  int group_fd, uint64_t flags);

void perf_release_closed(void);

#endif
