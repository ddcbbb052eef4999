/* Event names: each spelling, and the error that each mistake gets. */
#include "papi_component/events/generic.h"
#include "papi_component/events/parse.h"
#include "papi_component/events/pfm.h"

#include "../unit/runner.h"
#include "forced_pmu.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#define RAW RDPMC_EVENT_RAW
#define UNSET RDPMC_DOMAIN_UNSET
#define USER RDPMC_DOMAIN_USER
#define KERNEL RDPMC_DOMAIN_KERNEL
#define ALL RDPMC_DOMAIN_ALL

struct meaning {
    const char *name;
    struct rdpmc_event event;
};

struct mistake {
    const char *name;
    int status;
    const char *says;
};

static void expect_meanings(const struct rdpmc_core *core, const struct meaning *meaning)
{
    for (; meaning->name; meaning++) {
        struct rdpmc_error error = {0};
        struct rdpmc_event event = {0};
        const int status = rdpmc_event_parse(&event, meaning->name, core, &error);
        const bool right = status == 0 && !memcmp(&event, &meaning->event, sizeof event);

        if (!right)
            printf("# %s: %#" PRIx64 " %s\n", meaning->name, event.config,
                   rdpmc_error_message(&error).text);
        CU_ASSERT(right);
    }
}

static void expect_mistakes(const struct rdpmc_core *core, const struct mistake *mistake)
{
    for (; mistake->name; mistake++) {
        struct rdpmc_error error = {0};
        struct rdpmc_event event;
        const int status = rdpmc_event_parse(&event, mistake->name, core, &error);
        const bool right =
            status == mistake->status && strstr(rdpmc_error_message(&error).text, mistake->says);

        if (!right)
            printf("# %s: %d %s\n", mistake->name, status, rdpmc_error_message(&error).text);
        CU_ASSERT(right);
    }
}

#define MEANINGS(core, ...) expect_meanings(core, (const struct meaning[]){__VA_ARGS__, {0}})
#define MISTAKES(core, ...) expect_mistakes(core, (const struct mistake[]){__VA_ARGS__, {0}})

static const struct rdpmc_core *with_libpfm4(const char *name)
{
    CU_ASSERT(force_pmu(name));
    return rdpmc_core_named(name);
}

static void one_event_in_every_spelling(void)
{
    MEANINGS(with_libpfm4("skl"), {"L1D_LOAD_MISS", {RAW, UNSET, 0x08d1, 0}},
             {"l1d_load_miss", {RAW, UNSET, 0x08d1, 0}},
             {"MEM_LOAD_RETIRED:L1_MISS", {RAW, UNSET, 0x08d1, 0}},
             {"mem_load_retired.l1_miss", {RAW, UNSET, 0x08d1, 0}},
             {"skl::MEM_LOAD_RETIRED:L1_MISS", {RAW, UNSET, 0x08d1, 0}},
             {"MEM_LOAD_RETIRED:L1_MISS:c=1", {RAW, UNSET, 0x010008d1, 0}},
             {"r08d1", {RAW, UNSET, 0x08d1, 0}},
             {"cpu/event=0xd1,umask=0x08/", {RAW, UNSET, 0x08d1, 0}},
             {"cpu/event=209, umask=8,name=miss/", {RAW, UNSET, 0x08d1, 0}},
             {"cpu/r08d1/", {RAW, UNSET, 0x08d1, 0}}, {"D1.08", {RAW, UNSET, 0x08d1, 0}},
             {"D1.08.CTR=1.TakenAlone", {RAW, UNSET, 0x08d1, 0}},
             {"A3.0C.CMSK=12", {RAW, UNSET, 0x0c000ca3, 0}}, {"0x4108D1", {RAW, USER, 0x08d1, 0}});
}

static void domains(void)
{
    MEANINGS(with_libpfm4("skl"), {"LOADS:u", {RAW, USER, 0x81d0, 0}},
             {"LOADS:K", {RAW, KERNEL, 0x81d0, 0}}, {"LOADS:uk", {RAW, ALL, 0x81d0, 0}},
             {"LOADS:k:u", {RAW, ALL, 0x81d0, 0}}, {"cpu/event=0xc0/k", {RAW, KERNEL, 0xc0, 0}},
             {"0x4200c0", {RAW, KERNEL, 0xc0, 0}}, {"0x5300c0", {RAW, ALL, 0xc0, 0}},
             {"L1D:REPLACEMENT:k", {RAW, KERNEL, 0x0151, 0}},
             {"L1D:REPLACEMENT:k=1:c=2", {RAW, KERNEL, 0x02000151, 0}},
             {"L1D:REPLACEMENT:u=1:k=1", {RAW, ALL, 0x0151, 0}});
}

static void generic_names(void)
{
    const struct rdpmc_event misses = {RDPMC_EVENT_GENERIC, USER, PERF_COUNT_HW_CACHE_MISSES, 0};

    MEANINGS(rdpmc_core_named("zen3"), {"cache-misses:u", misses},
             {"L1-dcache-load-misses",
              {RDPMC_EVENT_CACHE, UNSET, PERF_COUNT_HW_CACHE_RESULT_MISS << 16, 0}},
             {"page-faults", {RDPMC_EVENT_SOFTWARE, UNSET, PERF_COUNT_SW_PAGE_FAULTS, 0}});
    CU_ASSERT_STRING_EQUAL(rdpmc_generic_name(&misses), "cache-misses");
}

static void bare_counters(void)
{
    MEANINGS(rdpmc_core_named("skl"), {"PMC0", {RDPMC_EVENT_BARE, UNSET, 0, 0}},
             {"pmc3", {RDPMC_EVENT_BARE, UNSET, 3, 0}},
             {"FIXED1", {RDPMC_EVENT_BARE, UNSET, 0x40000001, 0}},
             {"ECX=0x40000001", {RDPMC_EVENT_BARE, UNSET, 0x40000001, 0}});
    MISTAKES(rdpmc_core_named("skl"), {"ECX=0x08d1", -EINVAL, "ECX picks a counter, not an event"},
             {"ECX=0x20000000", -EINVAL, "no CPU has that counter"},
             {"ECX=one", -EINVAL, "needs a decimal or 0x number"},
             {"PMC0:u", -EINVAL, "chose its domain"});
    MISTAKES(rdpmc_core_named("zen3"), {"FIXED0", -EOPNOTSUPP, "no fixed counters"});
}

static void extra_registers(void)
{
    MEANINGS(rdpmc_core_named("skl"), {"B7.01.MSR_RSP0=0x10001", {RAW, UNSET, 0x01b7, 0x10001}},
             {"cpu/event=0xc6,umask=1,frontend=0x11/", {RAW, UNSET, 0x01c6, 0x11}});
    MISTAKES(rdpmc_core_named("zen3"), {"B7.01.MSR_RSP0=1", -EINVAL, "no extra event register"});
}

static void suggestions(void)
{
    MISTAKES(with_libpfm4("skl"), {"L1D_LAOD_MISS", -ENOENT, "did you mean L1D_LOAD_MISS?"},
             {"load", -ENOENT, "did you mean LOADS?"},
             {"L1-dcache-laod-misses:u", -ENOENT, "did you mean L1-dcache-load-misses?"},
             {"MEM_LOAD_RETIRED.L1_MIS", -ENOENT, "did you mean MEM_LOAD_RETIRED:L1_MISS?"},
             {"MEM_LOADS_RETIRED:L1_MISS", -ENOENT, "did you mean MEM_LOAD_RETIRED:L1_MISS?"},
             {"0x08d1", -EINVAL, "did you mean r08d1?"});
}

static void no_hint_with_another_meaning(void)
{
    /* Each is a letter or a word away from a name that Skylake has. */
    static const char *const names[] = {"zzqqzzqq",
                                        "L3_LOAD_MISS",
                                        "L1I_LOAD_MISS",
                                        "L1D_STORE_MISS",
                                        "sTLB-load-misses",
                                        "L3-load-misses",
                                        "MEM_LOAD_RETIRED.L4_MISS",
                                        "MEM_LOAD_RETIRED.L1_HITM",
                                        "BR_INST_RETIRED.FAR_CALL",
                                        "L1-icache-stores"};
    const struct rdpmc_core *core = with_libpfm4("skl");

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        struct rdpmc_error error;
        struct rdpmc_event event;

        CU_ASSERT_EQUAL(rdpmc_event_parse(&event, names[i], core, &error), -ENOENT);
        CU_ASSERT(!strstr(error.remedy.advice, "did you mean"));
    }
}

static void perfs_spellings(void)
{
    const uint64_t miss = PERF_COUNT_HW_CACHE_RESULT_MISS << 16,
                   store = PERF_COUNT_HW_CACHE_OP_WRITE << 8;
    const enum rdpmc_event_kind cache = RDPMC_EVENT_CACHE;

    MEANINGS(with_libpfm4("skl"), {"cpu_core/instructions/u", {RAW, USER, 0xc0, 0}},
             {"cpu/l1d.replacement/", {RAW, UNSET, 0x0151, 0}},
             {"cpu/l1d.replacement,cmask=2,period=9/k", {RAW, KERNEL, 0x02000151, 0}},
             {"cpu/event=0x51,umask=0x1,period=1000/", {RAW, UNSET, 0x0151, 0}},
             {"cpu/L1-dcache-load-misses,freq=99/", {cache, UNSET, miss, 0}},
             {"L1-dcache-misses", {cache, UNSET, miss, 0}},
             {"l1d-load-misses", {cache, UNSET, miss, 0}},
             {"L1-data-miss-write", {cache, UNSET, miss | store, 0}},
             {"Data-TLB-read:k", {cache, KERNEL, PERF_COUNT_HW_CACHE_DTLB, 0}},
             {"perf::L1-dcache-stores:u=0:k=1", {cache, KERNEL, store, 0}},
             {"perf_raw::r08d1:u=1:k=1", {RAW, ALL, 0x08d1, 0}},
             {"cs", {RDPMC_EVENT_SOFTWARE, UNSET, PERF_COUNT_SW_CONTEXT_SWITCHES, 0}});
    MISTAKES(rdpmc_core_named("skl"), {"L2-load-misses", -EINVAL, "L2 means the last-level cache"},
             {"cpu/cache-misses,cmask=1/", -EINVAL, "no fields to set"},
             {"cycles:pp", -EINVAL, "the modifier :pp is for sampling"},
             {"MEM_LOAD_RETIRED.L1_MISS:upp", -EINVAL, "the modifier :pp is for sampling"},
             {"LOADS:G", -EINVAL, "the modifier :G picks a mode"},
             {"LAODS:pp", -ENOENT, "did you mean LOADS?"});
}

/* Where libpfm4 has the event, its code is the one in Intel's list. */
static void is_right_or_refused(const char *pmu, const char *name, uint64_t config)
{
    struct rdpmc_error error;
    struct rdpmc_event event;

    if (rdpmc_event_parse(&event, name, with_libpfm4(pmu), &error) == 0) {
        CU_ASSERT_EQUAL(event.config, config);
    } else {
        CU_ASSERT(strstr(error.remedy.advice, "pmc-compare explain") != NULL);
    }
}

static void no_event_becomes_another(void)
{
    is_right_or_refused("spr", "TOPDOWN.BACKEND_BOUND_SLOTS", 0x02a4);
    is_right_or_refused("spr", "TOPDOWN.MEMORY_BOUND_SLOTS", 0x10a4);
    is_right_or_refused("icl", "TOPDOWN.BR_MISPREDICT_SLOTS", 0x08a4);
    is_right_or_refused("glm", "CPU_CLK_UNHALTED.REF", 0x013c);
    is_right_or_refused("glm", "CPU_CLK_UNHALTED.CORE_P", 0x003c);
    is_right_or_refused("skl", "L2_LINES_IN.I", 0x01f1);
    is_right_or_refused("bdw", "L2_LINES_IN.I", 0x01f1);
}

static void what_libpfm4_lacks(void)
{
    CU_ASSERT(force_pmu("skl"));
    MISTAKES(rdpmc_core_named("skl"),
             {"NOT.THERE", -ENOENT, "libpfm4 does not have the name; 'pmc-compare explain"});
    MISTAKES(rdpmc_core_named("zen3"), {"L1D:REPLACEMENT", -EOPNOTSUPP, "another vendor's CPU"});
    CU_ASSERT(force_pmu("amd64_fam19h_zen3"));
    MISTAKES(rdpmc_core_named("skl"), {"RETIRED_OPS", -EOPNOTSUPP, "unset LIBPFM_FORCE_PMU"});
    MEANINGS(rdpmc_core_named("skl"), {"LOADS", {RAW, UNSET, 0x81d0, 0}});
    pfm_terminate();
    MISTAKES(rdpmc_core_named("lioncove"), {"L1D.REPLACEMENT_", -ENOENT, "does not know the CPU"},
             {"MEM_LOAD_RETIRED.L1_MISS", -ENOENT, "'pmc-compare explain"});
}

static void malformed_names(void)
{
    char long_name[RDPMC_NAME_MAX + 2] = "";

    memset(long_name, 'A', sizeof long_name - 1);
    MISTAKES(
        with_libpfm4("skl"), {"", -EINVAL, "empty"}, {long_name, -EINVAL, "the limit is"},
        {"LOADS\033[2J", -EINVAL, "byte 6"}, {"LOADS\xc3\xa9", -EINVAL, "not printable ASCII"},
        {"L1D:REPLACEMENT,LOADS", -EINVAL, "no comma"},
        {"L1D:REPLACEMENT:c=999", -EINVAL, "libpfm4 says"},
        {"r08d1:x", -EINVAL, "':x' is not a modifier"},
        {"r10000000000000000", -EINVAL, "more than 64 bits"},
        {"r8000000000c0", -EINVAL, "select nothing"}, {"0xzz", -EINVAL, "not a hexadecimal number"},
        {"0x4108d1:k", -EINVAL, "two different domains"},
        {"cpu/event=0xd1", -EINVAL, "closing slash"},
        {"cpu/event=0xd1/x", -EINVAL, "not a modifier"},
        {"cpu/event=0x1d1/", -EINVAL, "only 8 bits"},
        {"cpu/event=0xd1,umask=0x108/", -EINVAL, "only 8 bits"},
        {"cpu/event=d1/", -EINVAL, "decimal or 0x"}, {"cpu/event=-1/", -EINVAL, "decimal or 0x"},
        {"cpu/event/", -EINVAL, "decimal or 0x"}, {"cpu/event=1,event=1/", -EINVAL, "given twice"},
        {"cpu/event=0xd1,config=0xc0/", -EINVAL, "two values"},
        {"cpu/evnet=1/", -EINVAL, "the fields are event umask"},
        {"cpu/name=x/", -EINVAL, "selects no event"}, {"D1.0x8", -EINVAL, "not bare hexadecimal"},
        {"D1.08.CMSK=256", -EINVAL, "only 8 bits"},
        {"D1.08.EDGE", -EINVAL, "'EDGE' is not a field"});
}

static void what_rdpmc_cannot_read(void)
{
    MISTAKES(with_libpfm4("icl"), {"slots", -EOPNOTSUPP, "top-down"},
             {"topdown-retiring", -EOPNOTSUPP, "top-down"}, {"r0400", -EOPNOTSUPP, "top-down"},
             {"cpu/event=0,umask=0x81/", -EOPNOTSUPP, "top-down"},
             {"TOPDOWN:SLOTS", -EOPNOTSUPP, "top-down"},
             {"L1D:REPLACEMENT:mg=1", -EOPNOTSUPP, "only in guests"},
             {"uncore_imc/event=4/", -EOPNOTSUPP, "not this core's PMU"});
}

static void kinds_of_core(void)
{
    MEANINGS(rdpmc_core_named("gracemont"), {"cpu_atom/event=0xc0/", {RAW, UNSET, 0xc0, 0}});
    MEANINGS(rdpmc_core_named("lioncove"),
             {"cpu_core/event=0xd1,umask=0x101/", {RAW, UNSET, UINT64_C(0x100000001d1), 0}});
    MISTAKES(rdpmc_core_named("gracemont"),
             {"cpu_core/event=0xc0/", -EOPNOTSUPP, "not this core's PMU"},
             {"L1D_REPLACEMENT", -EOPNOTSUPP, "no event close to it is known on gracemont"});
    MISTAKES(rdpmc_core_named("zen3"), {"L1D_LOAD_HIT", -EOPNOTSUPP, "no event close to it"});
}

static void fixed_counter_names_get_real_codes(void)
{
    MEANINGS(with_libpfm4("icl"), {"INST_RETIRED.ANY", {RAW, UNSET, 0xc0, 0}});
    MEANINGS(with_libpfm4("spr"), {"CPU_CLK_UNHALTED.THREAD", {RAW, UNSET, 0x3c, 0}});
}

static void codes_need_no_libpfm4(void)
{
    pfm_terminate();
    for (uint32_t vendor = RDPMC_VENDOR_OTHER; vendor <= RDPMC_VENDOR_AMD; vendor++) {
        const struct rdpmc_core *core = rdpmc_core_of_model(vendor, 0x55, 1, false);

        MEANINGS(core, {"r08d1", {RAW, UNSET, 0x08d1, 0}},
                 {"cpu/event=0xd1,umask=8/", {RAW, UNSET, 0x08d1, 0}},
                 {"D1.08", {RAW, UNSET, 0x08d1, 0}}, {"0x4108D1", {RAW, USER, 0x08d1, 0}});
        MISTAKES(core, {"L1D:REPLACEMENT", -ENOENT, "no such event on an unknown"},
                 {"LOADS", -EOPNOTSUPP, "give a raw code"});
    }
    MEANINGS(rdpmc_core_of_model(RDPMC_VENDOR_OTHER, 0, 0, false),
             {"INSTRUCTIONS", {RDPMC_EVENT_GENERIC, UNSET, PERF_COUNT_HW_INSTRUCTIONS, 0}});
}

const CU_TestInfo unit_cases[] = {
    {"one event in every spelling", one_event_in_every_spelling},
    {"modifiers and USR and OS bits give the domain", domains},
    {"perf's generic names", generic_names},
    {"bare counters", bare_counters},
    {"extra registers", extra_registers},
    {"a misspelt name gets the nearest one", suggestions},
    {"a hint never has another meaning", no_hint_with_another_meaning},
    {"perf's synonyms, names in a PMU's slashes, and modifiers that cannot apply", perfs_spellings},
    {"a name with a wrong code in libpfm4 does not become another event", no_event_becomes_another},
    {"a name or CPU that libpfm4 lacks points to explain, and another vendor's is refused",
     what_libpfm4_lacks},
    {"a malformed name gets its cause", malformed_names},
    {"what rdpmc cannot read is refused", what_rdpmc_cannot_read},
    {"each kind of core has its own events", kinds_of_core},
    {"names of fixed counters get codes that Linux knows", fixed_counter_names_get_real_codes},
    {"codes work on an unknown CPU without libpfm4", codes_need_no_libpfm4},
    CU_TEST_INFO_NULL,
};
