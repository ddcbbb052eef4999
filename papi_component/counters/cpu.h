/* The CPU that the calling thread runs on, and the kernel's PMU for it. */
#ifndef RDPMC_CPU_H
#define RDPMC_CPU_H

#include "../events/core.h"
#include "../events/error.h"

#include <sched.h>

#define RDPMC_PMU_DIRECTORY "/sys/bus/event_source/devices"
#define RDPMC_PARANOID_PATH "/proc/sys/kernel/perf_event_paranoid"

struct rdpmc_pmu {
    const char *name;     /* in sysfs: cpu, cpu_core, cpu_atom or cpu_lowpower */
    uint32_t type;        /* perf_event_attr.type of its raw events */
    bool listed;          /* sysfs has it */
    bool hybrid;          /* Linux has a PMU for each kind of core */
    bool spans_two_kinds; /* the affinity mask holds more than one kind */
};

struct rdpmc_cpu {
    const struct rdpmc_core *core;
    struct rdpmc_pmu pmu;
    uint32_t general_counters, fixed_counters, counter_width;
    bool has_global_control;
    bool hybrid; /* by CPUID or by Linux; a kernel that is older than the CPU does not know */
};

void rdpmc_cpu_detect(struct rdpmc_cpu *cpu);

/* -EINVAL if the thread may move to another kind of core. Its events would stand still there, and
 * a stale counter index could fault. */
int rdpmc_cpu_check_one_kind(const struct rdpmc_cpu *cpu, struct rdpmc_error *error);

/* The one CPU that the thread may run on; -EINVAL if there are several. */
int32_t rdpmc_cpu_pinned(struct rdpmc_error *error);

/* The PMU under `directory` that serves the CPUs of `affinity`. */
void rdpmc_pmu_select(struct rdpmc_pmu *pmu, const char *directory, const cpu_set_t *affinity);

/* The number in a sysfs or procfs file; false if it cannot be read. */
bool rdpmc_read_setting(const char *path, int64_t *value);

bool rdpmc_watchdog_is_on(void);

/* Whether papi_rdpmc_thread_register may be called. */
bool rdpmc_has_thread_register(void);

/* Whether Linux passes the second byte of a unit mask on. One that does not drops it in silence. */
bool rdpmc_pmu_has_wide_umask(const struct rdpmc_pmu *pmu);

#endif
