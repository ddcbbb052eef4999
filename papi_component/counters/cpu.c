/* The CPU that the calling thread runs on, from CPUID, and its PMU, from sysfs. */
#include "cpu.h"

#include <cpuid.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define LEAF_FEATURES 0x07
#define LEAF_INTEL_PMU 0x0a
#define LEAF_CORE_KIND 0x1a
#define LEAF_AMD_FEATURES 0x80000001
#define LEAF_AMD_PMU 0x80000022
#define INTEL_HYBRID (1u << 15)
#define KIND_TYPE_SHIFT 24
#define KIND_ATOM 0x20
#define AMD_SIX_COUNTERS (1u << 23)
#define AMD_PERFMON_V2 1u
#define AMD_COUNTER_WIDTH 48
#define LINUX_ALLOWS_FSGSBASE (1u << 1) /* HWCAP2_FSGSBASE, which headers before 5.9 lack */

struct leaf {
    uint32_t eax, ebx, ecx, edx;
};

static struct leaf cpuid_leaf(uint32_t number)
{
    struct leaf leaf = {0, 0, 0, 0};

    __get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
    return leaf;
}

static bool read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return false;
    const bool complete = fgets(line, size, file) != NULL;
    fclose(file);
    return complete;
}

bool rdpmc_read_setting(const char *path, int64_t *value)
{
    char line[32], *end;

    if (!read_line(path, line, sizeof line))
        return false;
    *value = strtoll(line, &end, 10);
    return end != line;
}

bool rdpmc_watchdog_is_on(void)
{
    int64_t enabled;

    return rdpmc_read_setting("/proc/sys/kernel/nmi_watchdog", &enabled) && enabled;
}

bool rdpmc_has_thread_register(void)
{
    return getauxval(AT_HWCAP2) & LINUX_ALLOWS_FSGSBASE;
}

bool rdpmc_pmu_has_wide_umask(const struct rdpmc_pmu *pmu)
{
    char path[PATH_MAX], bits[64];

    snprintf(path, sizeof path, RDPMC_PMU_DIRECTORY "/%s/format/umask", pmu->name);
    return read_line(path, bits, sizeof bits) && strstr(bits, "40-47");
}

/* `list` is in the kernel's form: 0-7,16 */
static bool list_meets_mask(char *list, const cpu_set_t *mask)
{
    while (*list >= '0' && *list <= '9') {
        const uint64_t first = strtoull(list, &list, 10);
        const uint64_t last = *list == '-' ? strtoull(list + 1, &list, 10) : first;

        for (uint64_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++) {
            if (CPU_ISSET(cpu, mask))
                return true;
        }
        list += *list == ',';
    }
    return false;
}

void rdpmc_pmu_select(struct rdpmc_pmu *pmu, const char *directory, const cpu_set_t *affinity)
{
    static const char *const kinds[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    char path[PATH_MAX], list[1024];
    int64_t type = PERF_TYPE_RAW;

    *pmu = (struct rdpmc_pmu){.name = "cpu"};
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        snprintf(path, sizeof path, "%s/%s/cpus", directory, kinds[i]);
        if (!read_line(path, list, sizeof list) || !list_meets_mask(list, affinity))
            continue;
        if (pmu->hybrid)
            pmu->spans_two_kinds = true;
        else
            pmu->name = kinds[i];
        pmu->hybrid = true;
    }
    snprintf(path, sizeof path, "%s/%s/type", directory, pmu->name);
    pmu->listed = rdpmc_read_setting(path, &type);
    pmu->type = (uint32_t)type;
}

static void count_counters(struct rdpmc_cpu *cpu)
{
    if (cpu->core->vendor == RDPMC_VENDOR_AMD) {
        const struct leaf pmu = cpuid_leaf(LEAF_AMD_PMU);

        cpu->general_counters = cpuid_leaf(LEAF_AMD_FEATURES).ecx & AMD_SIX_COUNTERS ? 6 : 4;
        cpu->has_global_control = pmu.eax & AMD_PERFMON_V2;
        if (cpu->has_global_control)
            cpu->general_counters = pmu.ebx & 0xf;
        cpu->fixed_counters = 0;
        cpu->counter_width = AMD_COUNTER_WIDTH;
    } else {
        const struct leaf pmu = cpuid_leaf(LEAF_INTEL_PMU);

        cpu->general_counters = pmu.eax >> 8 & 0xff;
        cpu->fixed_counters = pmu.edx & 0x1f;
        cpu->counter_width = pmu.eax >> 16 & 0xff;
        cpu->has_global_control = (pmu.eax & 0xff) >= 2;
    }
}

/* CPUID answers only for the CPU that it runs on, so the thread visits each once. 0 if it cannot.
 */
static uint32_t kind_of_cpu(uint32_t number, const cpu_set_t *affinity)
{
    static _Atomic uint32_t kinds[CPU_SETSIZE];
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(number, &one);
    if (!kinds[number] && sched_setaffinity(0, sizeof one, &one) == 0) {
        kinds[number] = cpuid_leaf(LEAF_CORE_KIND).eax;
        sched_setaffinity(0, sizeof *affinity, affinity);
    }
    return kinds[number];
}

/* For a kernel that does not know the hybrid CPU, and shows one plain PMU. */
static bool is_on_efficiency_cores(struct rdpmc_pmu *pmu, const cpu_set_t *affinity)
{
    uint32_t first = 0;

    for (uint32_t number = 0; number < CPU_SETSIZE; number++) {
        const uint32_t kind = CPU_ISSET(number, affinity) ? kind_of_cpu(number, affinity) : 0;

        first = first ? first : kind;
        pmu->spans_two_kinds |= kind && kind != first;
    }
    return first >> KIND_TYPE_SHIFT == KIND_ATOM;
}

void rdpmc_cpu_detect(struct rdpmc_cpu *cpu)
{
    const uint32_t maker = cpuid_leaf(0).ebx, signature = cpuid_leaf(1).eax;
    const uint32_t family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    const uint32_t model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
    enum rdpmc_vendor vendor = RDPMC_VENDOR_OTHER;
    cpu_set_t affinity;

    if (maker == signature_INTEL_ebx)
        vendor = RDPMC_VENDOR_INTEL;
    else if (maker == signature_AMD_ebx)
        vendor = RDPMC_VENDOR_AMD;
    if (sched_getaffinity(0, sizeof affinity, &affinity))
        memset(&affinity, 0xff, sizeof affinity);
    rdpmc_pmu_select(&cpu->pmu, RDPMC_PMU_DIRECTORY, &affinity);
    cpu->hybrid = cpu->pmu.hybrid ||
                  (vendor == RDPMC_VENDOR_INTEL && cpuid_leaf(LEAF_FEATURES).edx & INTEL_HYBRID);

    const bool efficiency = cpu->pmu.hybrid
                                ? strcmp(cpu->pmu.name, "cpu_core") != 0
                                : cpu->hybrid && is_on_efficiency_cores(&cpu->pmu, &affinity);
    cpu->core = rdpmc_core_of_model(vendor, family, model, efficiency);
    count_counters(cpu);
}

int rdpmc_cpu_check_one_kind(const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    if (!cpu->pmu.spans_two_kinds)
        return 0;
    if (!cpu->pmu.hybrid)
        return rdpmc_advise(
            rdpmc_error_set(
                error, -EINVAL,
                "the thread may move between two kinds of core, whose event codes differ"),
            "keep it on one, as with 'taskset -c %d'", sched_getcpu());
    return rdpmc_advise(
        rdpmc_error_set(error, -EINVAL, "the thread may move between two kinds of core"),
        "keep it on one, as with 'taskset -c $(cat " RDPMC_PMU_DIRECTORY "/%s/cpus)'",
        cpu->pmu.name);
}

int32_t rdpmc_cpu_pinned(struct rdpmc_error *error)
{
    cpu_set_t affinity;
    int32_t cpu = 0;

    if (sched_getaffinity(0, sizeof affinity, &affinity) || CPU_COUNT(&affinity) != 1)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "a bare counter belongs to one CPU"),
                            "pin the thread, as with 'taskset -c 0'");
    while (!CPU_ISSET(cpu, &affinity))
        cpu++;
    return cpu;
}
