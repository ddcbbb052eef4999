/* A job's events as a running perf_event group, without PAPI. */
#include "job_group.h"

int job_group_start(struct rdpmc_group *group, const struct job_event *events, uint32_t count,
                    bool allow_syscall, struct rdpmc_error *error)
{
    struct rdpmc_event plain[PASS_EVENTS_MAX];
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; i < count; i++)
        plain[i] = events[i].event;

    int status = rdpmc_group_open(group, &cpu, plain, count, allow_syscall, error);
    if (!status)
        status = rdpmc_group_enable(group, error);
    if (status)
        rdpmc_group_close(group);
    return status;
}

uint32_t job_group_remedies(const struct job *job)
{
    struct rdpmc_error ignored;
    struct rdpmc_cpu cpu;

    (void)job;
    rdpmc_cpu_detect(&cpu);
    return rdpmc_access_probe(&cpu, &ignored) == RDPMC_ACCESS_NO_RDPMC ? REMEDY_RDPMC : 0;
}
