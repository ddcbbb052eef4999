/* Each core's aliases against libpfm4's encoding of the event that they are meant to be. */
#include "papi_component/events/parse.h"

#include "../unit/runner.h"
#include "forced_pmu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* In the order of enum rdpmc_alias. NULL: the core has nothing close. A leading ~ marks an event
 * that is only close; ! marks one that Intel lists but libpfm4 does not; @ marks one from
 * libpfm4's table of Intel's architectural events. */
typedef const char *const event_names[RDPMC_ALIAS_COUNT];

#define ARCHITECTURAL                                                                              \
    "@INSTRUCTION_RETIRED", "@UNHALTED_CORE_CYCLES", "@BRANCH_INSTRUCTIONS_RETIRED"
#define INTEL(...)                                                                                 \
    {                                                                                              \
        ARCHITECTURAL, __VA_ARGS__, "@LLC_REFERENCES", "@LLC_MISSES"                               \
    }
#define UOPS                                                                                       \
    "MEM_UOPS_RETIRED:ALL_LOADS", "MEM_UOPS_RETIRED:ALL_STORES", "MEM_LOAD_UOPS_RETIRED:L1_HIT"

static event_names nehalem =
    INTEL("MEM_INST_RETIRED:LOADS", "MEM_INST_RETIRED:STORES", "MEM_LOAD_RETIRED:L1D_HIT",
          "~L2_RQSTS:LOADS", "L1D:REPL", "~L2_RQSTS:LD_MISS");
static event_names sandy_bridge = INTEL(UOPS, "~L2_RQSTS:ALL_DEMAND_DATA_RD", "L1D:REPLACEMENT",
                                        "~OFFCORE_REQUESTS:DEMAND_DATA_RD");
static event_names ivy_bridge = INTEL(UOPS, "MEM_LOAD_UOPS_RETIRED:L1_MISS", "L1D:REPLACEMENT",
                                      "MEM_LOAD_UOPS_RETIRED:L2_MISS");
static event_names skylake =
    INTEL("MEM_INST_RETIRED:ALL_LOADS", "MEM_INST_RETIRED:ALL_STORES", "MEM_LOAD_RETIRED:L1_HIT",
          "MEM_LOAD_RETIRED:L1_MISS", "L1D:REPLACEMENT", "MEM_LOAD_RETIRED:L2_MISS");
static event_names silvermont =
    INTEL("MEM_UOP_RETIRED:ANY_LD", "MEM_UOP_RETIRED:ANY_ST", NULL, "MEM_UOP_RETIRED:LD_DCU_MISS",
          NULL, "MEM_UOP_RETIRED:LD_L2_MISS");
static event_names goldmont =
    INTEL(UOPS, "MEM_LOAD_UOPS_RETIRED:L1_MISS", NULL, "MEM_LOAD_UOPS_RETIRED:L2_MISS");
static event_names gracemont = INTEL(
    "MEM_UOPS_RETIRED:ALL_LOADS", "MEM_UOPS_RETIRED:ALL_STORES", "!MEM_LOAD_UOPS_RETIRED:L1_HIT",
    "!MEM_LOAD_UOPS_RETIRED:L1_MISS", NULL, "!MEM_LOAD_UOPS_RETIRED:L2_MISS");

#define L2_STATUS "~CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"
#define ZEN(l1d_miss, l1d_replacement, llc_miss)                                                   \
    {                                                                                              \
        "RETIRED_INSTRUCTIONS", "CYCLES_NOT_IN_HALT", "RETIRED_BRANCH_INSTRUCTIONS",               \
            "~LS_DISPATCH:LD_DISPATCH:LD_ST_DISPATCH",                                             \
            "~LS_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH", NULL, l1d_miss, l1d_replacement,         \
            L2_STATUS, L2_STATUS ":IC_FILL_MISS", llc_miss                                         \
    }
#define L2_REQUESTS "~REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:CHANGE_TO_X"
#define REFILLS "~DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM"
#define DEMAND_FILLS "~DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM"
#define ANY_FILLS "~ANY_DATA_CACHE_FILLS_FROM_SYSTEM"
#define ZEN3_MEMORY ":MEM_IO_LCL:MEM_IO_RMT"
#define ZEN3_SOURCES ":LCL_L2:INT_CACHE:EXT_CACHE_LCL:EXT_CACHE_RMT" ZEN3_MEMORY
#define ZEN4_MEMORY ":DRAM_IO_NEAR:DRAM_IO_FAR"
#define ZEN4_NEARBY ":LCL_L2:LOCAL_CCX:ALT_MEM_NEAR_FAR" ZEN4_MEMORY
#define ZEN4_SOURCES ":NEAR_CACHE_NEAR_FAR:FAR_CACHE_NEAR_FAR" ZEN4_NEARBY
#define ZEN5_SOURCES ":NEAR_FAR_CACHE_NEAR:NEAR_FAR_CACHE_FAR" ZEN4_NEARBY
#define ZEN6_SOURCES ":LCL_L2:LOCAL_CCX:NEAR_CACHE:FAR_CACHE:ALT_MEM" ZEN4_MEMORY

static event_names zen1 = ZEN("~MAB_ALLOCATION_BY_PIPE:DATA_PIPE", L2_REQUESTS, NULL);
static event_names zen2 =
    ZEN(REFILLS ":MABRESP_LCL_L2:LS_MABRESP_LCL_CACHE:LS_MABRESP_RMT_CACHE", L2_REQUESTS, REFILLS);
static event_names zen3 =
    ZEN(DEMAND_FILLS ZEN3_SOURCES, ANY_FILLS ZEN3_SOURCES, DEMAND_FILLS ZEN3_MEMORY);
static event_names zen4 =
    ZEN(DEMAND_FILLS ZEN4_SOURCES, ANY_FILLS ZEN4_SOURCES, DEMAND_FILLS ZEN4_MEMORY);
static event_names zen5 =
    ZEN(DEMAND_FILLS ZEN5_SOURCES, ANY_FILLS ZEN5_SOURCES, DEMAND_FILLS ZEN4_MEMORY);
static event_names zen6 =
    ZEN(DEMAND_FILLS ZEN6_SOURCES, ANY_FILLS ZEN6_SOURCES, DEMAND_FILLS ZEN4_MEMORY);

/* The function's name, the core's, and its events. */
/* clang-format off */
#define CORES(X) \
    X(nhm, "nehalem", nehalem) X(wsm, "westmere", nehalem) \
    X(snb, "sandybridge", sandy_bridge) X(ivb, "ivybridge", ivy_bridge) \
    X(hsw, "haswell", ivy_bridge) X(bdw, "broadwell", ivy_bridge) \
    X(skl, "skylake", skylake) X(skx, "skylake-x", skylake) \
    X(icl, "icelake", skylake) X(icx, "icelake-x", skylake) \
    X(spr, "sapphirerapids", skylake) X(gnr, "graniterapids", skylake) \
    X(glc, "goldencove", skylake) X(rwc, "redwoodcove", NULL) \
    X(lnc, "lioncove", NULL) X(cyc, "coyotecove", NULL) \
    X(pnc, "panthercove", NULL) X(slm, "silvermont", silvermont) \
    X(glm, "goldmont", goldmont) X(tmt, "tremont", goldmont) \
    X(grt, "gracemont", gracemont) X(cmt, "crestmont", NULL) \
    X(skt, "skymont", NULL) X(arw, "arcticwolf", NULL) \
    X(z1, "zen1", zen1) \
    X(z2, "zen2", zen2) X(z3, "zen3", zen3) \
    X(z4, "zen4", zen4) X(z5, "zen5", zen5) \
    X(z6, "zen6", zen6)
/* clang-format on */

#define NO_TABLES UINT64_MAX

static uint64_t encode(const char *pmu, const char *name)
{
    uint64_t codes[2] = {0, 0};
    pfm_pmu_encode_arg_t argument = {.codes = codes, .count = 2, .size = sizeof argument};

    if (!force_pmu(pmu))
        return NO_TABLES;
    if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &argument) != PFM_SUCCESS)
        return 0;
    return codes[0] & ~EVTSEL_CONTROL;
}

/* In a child, because libpfm4 does not survive leaving its architectural table for another. */
static uint64_t libpfm4_config(const char *pmu, const char *name)
{
    uint64_t config = 0;
    int ends[2];

    CU_ASSERT_FATAL(pipe(ends) == 0);
    if (fork() == 0) {
        config = encode(pmu, name);
        _exit(write(ends[1], &config, sizeof config) < 0);
    }
    close(ends[1]);
    CU_ASSERT_EQUAL(read(ends[0], &config, sizeof config), sizeof config);
    close(ends[0]);
    wait(NULL);
    return config;
}

static void compare_alias(const struct rdpmc_core *core, enum rdpmc_alias alias, const char *name)
{
    struct rdpmc_event event = {0};
    char description[256];
    struct rdpmc_error error;
    const int status = rdpmc_event_parse(&event, rdpmc_aliases[alias].name, core, &error);

    CU_ASSERT_EQUAL(status, name ? 0 : -EOPNOTSUPP);
    if (!name)
        return;
    rdpmc_core_describe(core, alias, description, sizeof description);
    CU_ASSERT_EQUAL(name[0] == '~', strstr(description, "Approximate") != NULL);

    const uint64_t config =
        libpfm4_config(name[0] == '@' ? "ix86arch" : core->pfm_name, name + strspn(name, "~!@"));
    if (config != event.config)
        printf("# %s: ours is %#" PRIx64 "; libpfm4's %s is %#" PRIx64 "\n",
               rdpmc_aliases[alias].name, event.config, name, config);
    CU_ASSERT(config == event.config || (name[0] == '!' && config == 0));
}

static void compare_core(const char *name, const char *const *events)
{
    const struct rdpmc_core *core = rdpmc_core_named(name);

    CU_ASSERT_PTR_NOT_NULL(core);
    if (!core)
        return;
    CU_ASSERT_EQUAL(core->pfm_name == NULL, events == NULL);
    if (!events || !core->pfm_name || libpfm4_config(core->pfm_name, "") == NO_TABLES) {
        unit_skip("this libpfm4 has no tables for the core");
        return;
    }
    for (uint32_t alias = 0; alias < RDPMC_ALIAS_COUNT; alias++)
        compare_alias(core, (enum rdpmc_alias)alias, events[alias]);
}

#define DEFINE_CASE(function, name, events)                                                        \
    static void function(void)                                                                     \
    {                                                                                              \
        compare_core(name, events);                                                                \
    }
CORES(DEFINE_CASE)

static void every_core_has_a_case(void)
{
#define NAME_OF(function, name, events) name,
    static const char *const names[] = {CORES(NAME_OF)};
    size_t count = 0;

    for (; count < sizeof names / sizeof names[0]; count++)
        CU_ASSERT_PTR_EQUAL(rdpmc_core_at(count), rdpmc_core_named(names[count]));
    CU_ASSERT_PTR_NULL(rdpmc_core_at(count));
}

static void default_events_work_on_every_zen(void)
{
    static const char *const defaults[] = {"INSTRUCTIONS", "LOADS", "L1D_LOAD_MISS",
                                           "L1D_REPLACEMENT"};
    char name[] = "zen1";

    for (; name[3] <= '6'; name[3]++) {
        for (size_t i = 0; i < sizeof defaults / sizeof defaults[0]; i++) {
            struct rdpmc_event event;
            struct rdpmc_error error;

            CU_ASSERT_EQUAL(rdpmc_event_parse(&event, defaults[i], rdpmc_core_named(name), &error),
                            0);
        }
    }
}

#define LIST_CASE(function, name, events) {"the aliases of " name " match libpfm4", function},
const CU_TestInfo unit_cases[] = {
    {"every core has a case", every_core_has_a_case},
    {"the four default events work on every Zen", default_events_work_on_every_zen},
    CORES(LIST_CASE) CU_TEST_INFO_NULL,
};
