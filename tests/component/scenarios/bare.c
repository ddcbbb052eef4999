/* Counters that were programmed through the msr device: the virtual PMU's, never the host's. */
#include "scenario.h"

#include "../../../vpmu/vpmu.h"

#include <cpuid.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IA32_PMC0 0xc1
#define IA32_PERFEVTSEL0 0x186
#define IA32_FIXED_CTR_CTRL 0x38d
#define IA32_PERF_GLOBAL_CTRL 0x38f
#define FIXED0_USER 0x2
#define GLOBAL_PMC0_PMC1_FIXED0 (UINT64_C(1) << 32 | 0x3)
#define USER_LOADS 0x4181d0
#define USER_STORES 0x4182d0
#define USER_SPLIT_STORES 0x4142d0

static int device;

static void write_msr(uint32_t address, uint64_t value)
{
    EQUAL(pwrite(device, &value, sizeof value, address), sizeof value);
}

static void program_counters(int cpu)
{
    uint32_t words[4];
    char path[32];

    __cpuid(VPMU_CPUID_LEAF, words[0], words[1], words[2], words[3]);
    HOLDS(!memcmp(&words[1], VPMU_SIGNATURE, strlen(VPMU_SIGNATURE)));
    pin_to(cpu, cpu);
    snprintf(path, sizeof path, "/dev/cpu/%d/msr", cpu);
    device = open(path, O_RDWR | O_CLOEXEC);
    HOLDS(device >= 0);
    write_msr(IA32_PERFEVTSEL0, USER_LOADS);
    write_msr(IA32_PERFEVTSEL0 + 1, USER_STORES);
    write_msr(IA32_FIXED_CTR_CTRL, FIXED0_USER);
    write_msr(IA32_PERF_GLOBAL_CTRL, GLOBAL_PMC0_PMC1_FIXED0);
}

static void bare_counts(void)
{
    papi_rdpmc_reader_t reader;
    papi_rdpmc_window_t window;
    long long counts[4];

    program_counters(sched_getcpu());

    const int set = SET_OF("PMC0", "ECX=1", "FIXED0", "ECX=0x40000000");
    COUNTS(set, WORK_LOADS, WORK_STORES, WORK_INSTRUCTIONS, WORK_INSTRUCTIONS);

    write_msr(IA32_PMC0, (uint64_t)-ROUNDS); /* so that it wraps */
    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_read(set, counts));
    ABOUT(counts[0], ROUNDS * WORK_LOADS);

    OK(papi_rdpmc_bind(set, &reader));
    OK(papi_rdpmc_arm(&reader, &window));
    papi_rdpmc_begin(&window);
    work(ROUNDS);
    papi_rdpmc_end(&window);
    OK(papi_rdpmc_check(&reader, &window, counts));
    EQUAL(counts[0], ROUNDS * WORK_LOADS);

    OK(PAPI_read(set, counts));
    write_msr(IA32_PMC0, 0);
    FAILS(PAPI_read(set, counts), PAPI_ECLOST, "wrote to the counter");
    OK(PAPI_reset(set));
    OK(PAPI_stop(set, counts));
    ABOUT(counts[0], 0);

    OK(PAPI_start(set));
    write_msr(IA32_FIXED_CTR_CTRL, 0);
    FAILS(PAPI_read(set, counts), PAPI_ECLOST, "stopped it");
    FAILS(PAPI_reset(set), PAPI_ECNFLCT, "FIXED0 is not counting");

    OK(PAPI_remove_named_event(set, "rdpmc:::PMC0"));
    EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_ECLOST);
}

static void bare_refusals(void)
{
    const int cpu = two_cpus();
    papi_rdpmc_reader_t reader;
    int set = PAPI_NULL;
    long long count;

    OK(PAPI_create_eventset(&set));
    FAILS(add(set, "PMC0"), PAPI_EINVAL, "pin the thread");
    program_counters(cpu);
    FAILS(add(set, "PMC4"), PAPI_ENOEVNT, "only 4 general counters");
    FAILS(add(set, "FIXED3"), PAPI_ENOEVNT, "only 3 fixed counters");
    OK(add(set, "PMC0"));
    FAILS(add(set, "LOADS"), PAPI_ECNFLCT, "cannot share a set");

    OK(PAPI_start(set));
    pin_to(cpu, cpu + 1);
    FAILS(papi_rdpmc_bind(set, &reader), PAPI_EINVAL, "pin the thread");
    pin_to(cpu + 1, cpu + 1);
    FAILS(PAPI_read(set, &count), PAPI_ECLOST, "left its bare counter's CPU");
    pin_to(cpu, cpu + 1);
    FAILS(PAPI_reset(set), PAPI_EINVAL, "the set has stopped");
    destroy(set);
}

static void bare_idle(void)
{
    program_counters(sched_getcpu());

    const int unprogrammed = SET_OF("PMC2"), rare = SET_OF("PMC3");
    FAILS(PAPI_start(unprogrammed), PAPI_ECNFLCT, "PMC2 is not counting");
    write_msr(IA32_PERFEVTSEL0 + 3, USER_SPLIT_STORES);
    FAILS(PAPI_start(rare), PAPI_ECNFLCT, "0x38f 0x10000000b");
    write_msr(IA32_PERF_GLOBAL_CTRL, GLOBAL_PMC0_PMC1_FIXED0 | 1 << 3);
    COUNTS(rare, 0);
}

static void bare_without_rdpmc(void)
{
    const int cpu = sched_getcpu();
    int set = PAPI_NULL;

    pin_to(cpu, cpu);
    OK(PAPI_create_eventset(&set));
    FAILS(add(set, "PMC0"), PAPI_ENOSUPP, "rdpmc is turned off");
}

/* Whoever started the process has put loads on PMC0. */
static void bare_loads(void)
{
    COUNTS(SET_OF("PMC0"), WORK_LOADS);
}

/* Or instructions on this one. */
static void bare_instructions(void)
{
    COUNTS(SET_OF(getenv("COUNTER")), WORK_INSTRUCTIONS);
}

const struct scenario bare_scenarios[] = {
    {"bare-counts", bare_counts},
    {"bare-refusals", bare_refusals},
    {"bare-without-rdpmc", bare_without_rdpmc},
    {"bare-loads", bare_loads},
    {"bare-idle", bare_idle},
    {"bare-instructions", bare_instructions},
    {NULL, NULL},
};
