/* A job's events as a running perf_event group, without PAPI. */
#ifndef JOB_GROUP_H
#define JOB_GROUP_H

#include "job/job.h"
#include "papi_component/counters/group.h"

int job_group_start(struct rdpmc_group *group, const struct job_event *events, uint32_t count,
                    bool allow_syscall, struct rdpmc_error *error);

/* For the methods that cannot do without rdpmc. */
uint32_t job_group_remedies(const struct job *job);

#endif
