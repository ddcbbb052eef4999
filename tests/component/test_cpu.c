/* Which core a CPU model has, and which PMU serves an affinity mask in a made-up sysfs folder. */
#include "papi_component/counters/group.h"
#include "papi_component/events/parse.h"

#include "../unit/runner.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct made_up_pmu {
    const char *name, *type, *cpus;
};

static const struct made_up_pmu arrow_lake[] = {{"cpu_core", "4", "0-3,8"},
                                                {"cpu_atom", "10", "4-7,9-11"},
                                                {"cpu_lowpower", "11", "12-13"},
                                                {0}};

static void write_setting(const char *folder, const char *name, const char *value)
{
    char path[2 * PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, name);

    FILE *file = fopen(path, "we");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    fprintf(file, "%s\n", value);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

/* Bit N of `cpus` stands for CPU N. */
static struct rdpmc_pmu select_among(const struct made_up_pmu *pmus, uint32_t cpus)
{
    char root[] = "sysfs-XXXXXX", folder[PATH_MAX];
    struct rdpmc_pmu pmu;
    cpu_set_t affinity;

    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(root));
    for (; pmus->name; pmus++) {
        snprintf(folder, sizeof folder, "%s/%s", root, pmus->name);
        CU_ASSERT_EQUAL(mkdir(folder, 0700), 0);
        write_setting(folder, "type", pmus->type);
        if (pmus->cpus)
            write_setting(folder, "cpus", pmus->cpus);
    }
    CPU_ZERO(&affinity);
    for (; cpus; cpus &= cpus - 1)
        CPU_SET(__builtin_ctz(cpus), &affinity);
    rdpmc_pmu_select(&pmu, root, &affinity);
    CU_ASSERT_EQUAL(nftw(root, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
    return pmu;
}

static void one_kind_of_core(void)
{
    const struct rdpmc_pmu pmu =
        select_among((const struct made_up_pmu[]){{"cpu", "4", NULL}, {0}}, 0xff);

    CU_ASSERT_STRING_EQUAL(pmu.name, "cpu");
    CU_ASSERT(pmu.type == 4 && pmu.listed && !pmu.hybrid && !pmu.spans_two_kinds);
}

static void no_pmu(void)
{
    const struct rdpmc_pmu pmu =
        select_among((const struct made_up_pmu[]){{"software", "1", NULL}, {0}}, 1);

    CU_ASSERT(pmu.type == PERF_TYPE_RAW && !pmu.listed && !pmu.hybrid);
}

static void each_cpu_gets_its_kinds_pmu(void)
{
    static const uint8_t kind_of_cpu[] = {0, 0, 0, 0, 1, 1, 1, 1, 0, 1, 1, 1, 2, 2};

    for (uint32_t cpu = 0; cpu < sizeof kind_of_cpu; cpu++) {
        const struct made_up_pmu *expected = &arrow_lake[kind_of_cpu[cpu]];
        const struct rdpmc_pmu pmu = select_among(arrow_lake, 1u << cpu);

        CU_ASSERT_STRING_EQUAL(pmu.name, expected->name);
        CU_ASSERT_EQUAL(pmu.type, strtoul(expected->type, NULL, 10));
        CU_ASSERT(pmu.hybrid && !pmu.spans_two_kinds);
    }
}

static void a_mask_over_two_kinds_is_refused(void)
{
    struct rdpmc_cpu cpu = {.pmu = select_among(arrow_lake, 1 << 3 | 1 << 8)};
    struct rdpmc_error error;

    CU_ASSERT_EQUAL(rdpmc_cpu_check_one_kind(&cpu, &error), 0);
    cpu.pmu = select_among(arrow_lake, 1 << 11 | 1 << 12);
    CU_ASSERT_EQUAL(rdpmc_cpu_check_one_kind(&cpu, &error), -EINVAL);
    cpu.pmu = select_among(arrow_lake, 1 << 3 | 1 << 4);
    CU_ASSERT_EQUAL(rdpmc_cpu_check_one_kind(&cpu, &error), -EINVAL);
    CU_ASSERT_PTR_NOT_NULL(strstr(rdpmc_error_message(&error).text, "taskset"));
}

static void offline_cores_do_not_count(void)
{
    const struct rdpmc_pmu pmu = select_among(
        (const struct made_up_pmu[]){{"cpu_core", "4", "0-7"}, {"cpu_atom", "8", ""}, {0}},
        UINT32_MAX);

    CU_ASSERT_STRING_EQUAL(pmu.name, "cpu_core");
    CU_ASSERT(!pmu.spans_two_kinds);
}

static void models_name_their_cores(void)
{
    static const struct {
        enum rdpmc_vendor vendor;
        uint32_t family, model;
        bool efficiency;
        const char *core;
    } models[] = {
        {RDPMC_VENDOR_INTEL, 6, 0x1a, false, "nehalem"},
        {RDPMC_VENDOR_INTEL, 6, 0x47, false, "broadwell"},
        {RDPMC_VENDOR_INTEL, 6, 0x97, false, "goldencove"},
        {RDPMC_VENDOR_INTEL, 6, 0x97, true, "gracemont"},
        {RDPMC_VENDOR_INTEL, 6, 0xbe, false, "gracemont"},
        {RDPMC_VENDOR_INTEL, 6, 0xbd, false, "lioncove"},
        {RDPMC_VENDOR_INTEL, 6, 0xbd, true, "skymont"},
        {RDPMC_VENDOR_INTEL, 6, 0xd7, false, "goldencove"},
        {RDPMC_VENDOR_INTEL, 18, 1, false, "coyotecove"},
        {RDPMC_VENDOR_INTEL, 18, 3, true, "arcticwolf"},
        {RDPMC_VENDOR_INTEL, 19, 1, false, "panthercove"},
        {RDPMC_VENDOR_INTEL, 19, 0x8f, false, "an unknown Intel core"},
        {RDPMC_VENDOR_INTEL, 6, 0, false, "an unknown Intel core"},
        {RDPMC_VENDOR_AMD, 0x17, 0x08, false, "zen1"},
        {RDPMC_VENDOR_AMD, 0x17, 0x71, false, "zen2"},
        {RDPMC_VENDOR_AMD, 0x19, 0x21, false, "zen3"},
        {RDPMC_VENDOR_AMD, 0x19, 0x11, false, "zen4"},
        {RDPMC_VENDOR_AMD, 0x19, 0x61, false, "zen4"},
        {RDPMC_VENDOR_AMD, 0x1a, 0x44, false, "zen5"},
        {RDPMC_VENDOR_AMD, 0x1a, 0xd7, false, "zen5"},
        {RDPMC_VENDOR_AMD, 0x1a, 0x50, false, "zen6"},
        {RDPMC_VENDOR_AMD, 0x1a, 0xd8, false, "zen6"},
        {RDPMC_VENDOR_AMD, 0x15, 0x02, false, "an unknown AMD core"},
    };

    for (size_t i = 0; i < sizeof models / sizeof models[0]; i++) {
        const struct rdpmc_core *core = rdpmc_core_of_model(models[i].vendor, models[i].family,
                                                            models[i].model, models[i].efficiency);

        CU_ASSERT_STRING_EQUAL(core->name, models[i].core);
    }
}

static void a_wide_unit_mask_needs_a_kernel_that_takes_it(void)
{
    const struct rdpmc_cpu cpu = {.core = rdpmc_core_named("coyotecove"),
                                  .pmu.name = "no-such-pmu"};
    struct rdpmc_event event;
    struct rdpmc_group group;
    struct rdpmc_error error;

    CU_ASSERT_EQUAL(rdpmc_event_parse(&event, "L2_LOAD_MISS", cpu.core, &error), 0);
    CU_ASSERT_EQUAL(rdpmc_group_open(&group, &cpu, &event, 1, false, &error), -ENOENT);
    CU_ASSERT_PTR_NOT_NULL(strstr(rdpmc_error_message(&error).text, "second byte"));
}

const CU_TestInfo unit_cases[] = {
    {"one kind of core has the PMU named cpu", one_kind_of_core},
    {"a machine without a PMU lists none", no_pmu},
    {"each CPU of a hybrid machine gets its kind's PMU", each_cpu_gets_its_kinds_pmu},
    {"an affinity mask over two kinds is refused", a_mask_over_two_kinds_is_refused},
    {"offline cores do not count as a kind", offline_cores_do_not_count},
    {"CPU models name their cores", models_name_their_cores},
    {"a wide unit mask needs a kernel that takes it",
     a_wide_unit_mask_needs_a_kernel_that_takes_it},
    CU_TEST_INFO_NULL,
};
