/* Linux lists no other users of the counters. But it gives counters to a new unpinned group last,
 * so one that needs them all gets them at once only if there is no other user. */
#include "sharing.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FEWEST_GENERAL_COUNTERS 4 /* for a hypervisor whose CPUID does not tell */
/* A general counter can count instructions and core cycles too. */
#define FIXED_COUNTERS_WITH_A_TWIN 2

static uint32_t general_counters(const struct rdpmc_cpu *cpu)
{
    return cpu->general_counters ? cpu->general_counters : FEWEST_GENERAL_COUNTERS;
}

bool rdpmc_group_leaves_room(const struct rdpmc_group *group)
{
    uint32_t general = 0;

    for (uint32_t i = 0; i < group->count; i++) {
        const uint32_t ecx = group->counters[i].page->index - 1;

        if (ecx >= RDPMC_ECX_FIXED + FIXED_COUNTERS_WITH_A_TWIN)
            return false;
        general += ecx < RDPMC_ECX_FIXED;
    }
    return 2 * general <= general_counters(&group->cpu);
}

/* If it got its turn only when Linux rotated the groups, it has lost time. */
static bool runs_at_once(int leader)
{
    struct rdpmc_reading reading;

    return ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0 &&
           read(leader, &reading, sizeof reading) == sizeof reading && reading.time_running &&
           reading.time_running == reading.time_enabled;
}

bool rdpmc_counters_are_free(const struct rdpmc_cpu *cpu)
{
    /* No fixed counter has this event. */
    static const struct rdpmc_event branches = {RDPMC_EVENT_GENERIC, RDPMC_DOMAIN_USER,
                                                PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0};
    /* On Intel the watchdog has a fixed counter. */
    const uint32_t wanted =
        general_counters(cpu) - (cpu->core->vendor == RDPMC_VENDOR_AMD && rdpmc_watchdog_is_on());
    struct perf_event_attr attr = rdpmc_event_attr(&branches, &cpu->pmu);
    int events[RDPMC_GROUP_MAX];
    uint32_t count = 0;

    for (; count < wanted && count < RDPMC_GROUP_MAX; count++) {
        attr.disabled = count == 0;
        events[count] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, count ? events[0] : -1,
                                     PERF_FLAG_FD_CLOEXEC);
        if (events[count] < 0)
            break;
    }

    const bool are_free = count && count == wanted && runs_at_once(events[0]);
    if (count) /* or its members would run on by themselves */
        ioctl(events[0], PERF_EVENT_IOC_DISABLE, 0);
    while (count)
        close(events[--count]);
    return are_free;
}
