/* The core designs that we know. Encodings are from libpfm4's tables and Intel's perfmon event
 * lists. */
#include "core.h"

#include <stdio.h>
#include <strings.h>

const struct rdpmc_alias_text rdpmc_aliases[RDPMC_ALIAS_COUNT] = {
    [RDPMC_INSTRUCTIONS] = {"INSTRUCTIONS", "Instructions retired"},
    [RDPMC_CYCLES] = {"CYCLES", "Core cycles while the thread is not halted"},
    [RDPMC_BRANCHES] = {"BRANCHES", "Branch instructions retired"},
    [RDPMC_LOADS] = {"LOADS", "Loads retired"},
    [RDPMC_STORES] = {"STORES", "Stores retired"},
    [RDPMC_L1D_LOAD_HIT] = {"L1D_LOAD_HIT", "Retired loads that hit the L1 data cache"},
    [RDPMC_L1D_LOAD_MISS] = {"L1D_LOAD_MISS", "Retired loads that missed the L1 data cache"},
    [RDPMC_L1D_REPLACEMENT] = {"L1D_REPLACEMENT",
                               "Lines brought into the L1 data cache, for any reason"},
    [RDPMC_L2_LOAD_MISS] = {"L2_LOAD_MISS", "Retired loads that missed the L2 cache"},
    [RDPMC_LLC_REFERENCE] = {"LLC_REFERENCE", "Requests that reached the last-level cache"},
    [RDPMC_LLC_MISS] = {"LLC_MISS", "Requests that missed the last-level cache"},
};

/* clang-format off */
#define INTEL_ARCHITECTURAL                                                                        \
    [RDPMC_INSTRUCTIONS] = {0x00c0, NULL},                                                         \
    [RDPMC_CYCLES] = {0x003c, NULL},                                                               \
    [RDPMC_BRANCHES] = {0x00c4, NULL},                                                             \
    [RDPMC_LLC_REFERENCE] = {0x4f2e, NULL},                                                        \
    [RDPMC_LLC_MISS] = {0x412e, NULL}

#define INTEL_LOADS_AND_STORES                                                                     \
    INTEL_ARCHITECTURAL,                                                                           \
    [RDPMC_LOADS] = {0x81d0, NULL},                                                                \
    [RDPMC_STORES] = {0x82d0, NULL}

#define INTEL_SINCE_SANDY_BRIDGE                                                                   \
    INTEL_LOADS_AND_STORES,                                                                        \
    [RDPMC_L1D_LOAD_HIT] = {0x01d1, NULL}

#define AMD_ARCHITECTURAL                                                                          \
    [RDPMC_INSTRUCTIONS] = {0x00c0, NULL},                                                         \
    [RDPMC_CYCLES] = {0x0076, NULL},                                                               \
    [RDPMC_BRANCHES] = {0x00c2, NULL}

/* Event 0x29 counts an instruction that loads and stores one address under a third bit, 0x04. */
#define AMD_ZEN                                                                                    \
    AMD_ARCHITECTURAL,                                                                             \
    [RDPMC_LOADS] = {0x0529, "dispatched loads, speculative ones included"},                       \
    [RDPMC_STORES] = {0x0629, "dispatched stores, speculative ones included"},                     \
    [RDPMC_L2_LOAD_MISS] = {0x0864, "data requests that missed L2, stores included"},              \
    [RDPMC_LLC_REFERENCE] = {0x0964, "code and data requests that missed L2"}
/* clang-format on */

#define DEMAND_FILLS "demand fills of the L1D, for loads and stores"
#define ALL_FILLS "all fills of the L1D"
#define L1D_REQUESTS "requests from the L1D to L2"
#define MEMORY_FILLS "demand fills of the L1D from memory"

typedef const struct rdpmc_encoding alias_set[RDPMC_ALIAS_COUNT];

static alias_set no_events = {{0, NULL}};
static alias_set intel = {INTEL_ARCHITECTURAL};
static alias_set amd = {AMD_ARCHITECTURAL};

static alias_set nehalem = {
    INTEL_ARCHITECTURAL,
    [RDPMC_LOADS] = {0x010b, NULL},
    [RDPMC_STORES] = {0x020b, NULL},
    [RDPMC_L1D_LOAD_HIT] = {0x01cb, NULL},
    [RDPMC_L1D_LOAD_MISS] = {0x0324, "load requests to L2, L1 prefetches included"},
    [RDPMC_L1D_REPLACEMENT] = {0x0151, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x0224, "load requests that missed L2, L1 prefetches included"},
};

static alias_set sandy_bridge = {
    INTEL_SINCE_SANDY_BRIDGE,
    [RDPMC_L1D_LOAD_MISS] = {0x0324, "data reads sent to L2, L1 prefetches included"},
    [RDPMC_L1D_REPLACEMENT] = {0x0151, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x01b0, "data reads that left the core, speculative ones included"},
};

static alias_set ivy_bridge = {
    INTEL_SINCE_SANDY_BRIDGE,
    [RDPMC_L1D_LOAD_MISS] = {0x08d1, NULL},
    [RDPMC_L1D_REPLACEMENT] = {0x0151, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x10d1, NULL},
};

/* Intel calls the 48 KiB first level "L0" here, and the 192 KiB level behind it "L1". */
static alias_set lion_cove = {
    INTEL_SINCE_SANDY_BRIDGE,
    [RDPMC_L1D_LOAD_MISS] = {0x08d1, "loads that missed both the 48 KiB and the 192 KiB level"},
    [RDPMC_L1D_REPLACEMENT] = {0x0151, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x10d1, NULL},
};

/* Event 0xd1 has new unit masks here. */
static alias_set coyote_cove = {
    INTEL_LOADS_AND_STORES,
    [RDPMC_L1D_LOAD_HIT] = {0x02d1, NULL},
    [RDPMC_L1D_LOAD_MISS] = {0x10d1, "loads that missed both levels of the L1D"},
    [RDPMC_L1D_REPLACEMENT] = {0x0151, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x8000000000d1, NULL},
};

/* For these two, Intel's lists have no load events; the codes are those that Linux programs. */
static alias_set panther_cove = {
    INTEL_LOADS_AND_STORES,
    [RDPMC_L1D_LOAD_MISS] = {0xe124, "data reads sent to L2, L1 prefetches included"},
};

static alias_set arctic_wolf = {INTEL_LOADS_AND_STORES};

/* On Atom and E-cores event 0x51 counts dirty evictions alone, which is not close. */
static alias_set silvermont = {
    INTEL_ARCHITECTURAL,
    [RDPMC_LOADS] = {0x4004, NULL},
    [RDPMC_STORES] = {0x8004, NULL},
    [RDPMC_L1D_LOAD_MISS] = {0x0104, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x0404, NULL},
};

static alias_set goldmont = {
    INTEL_SINCE_SANDY_BRIDGE,
    [RDPMC_L1D_LOAD_MISS] = {0x08d1, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x10d1, NULL},
};

static alias_set crestmont = {
    INTEL_SINCE_SANDY_BRIDGE,
    [RDPMC_L1D_LOAD_MISS] = {0x40d1, NULL},
    [RDPMC_L2_LOAD_MISS] = {0x80d1, NULL},
};

static alias_set zen1 = {
    AMD_ZEN,
    [RDPMC_L1D_LOAD_MISS] = {0x0141, "miss buffers allocated for loads"},
    [RDPMC_L1D_REPLACEMENT] = {0xc860, L1D_REQUESTS},
};

static alias_set zen2 = {
    AMD_ZEN,
    [RDPMC_L1D_LOAD_MISS] = {0x5b43, DEMAND_FILLS},
    [RDPMC_L1D_REPLACEMENT] = {0xc860, L1D_REQUESTS},
    [RDPMC_LLC_MISS] = {0x4843, MEMORY_FILLS},
};

static alias_set zen3 = {
    AMD_ZEN,
    [RDPMC_L1D_LOAD_MISS] = {0x5f43, DEMAND_FILLS},
    [RDPMC_L1D_REPLACEMENT] = {0x5f44, ALL_FILLS},
    [RDPMC_LLC_MISS] = {0x4843, MEMORY_FILLS},
};

static alias_set zen4 = {
    AMD_ZEN,
    [RDPMC_L1D_LOAD_MISS] = {0xdf43, DEMAND_FILLS},
    [RDPMC_L1D_REPLACEMENT] = {0xdf44, ALL_FILLS},
    [RDPMC_LLC_MISS] = {0x4843, MEMORY_FILLS},
};

#define MODELS_MAX 10
#define INTEL RDPMC_VENDOR_INTEL
#define AMD RDPMC_VENDOR_AMD

#define FAMILY(family, model) ((family) << 8 | (model))

/* Family 6, unless it says otherwise. A hybrid model stands twice: once for each kind of core. */
static const struct intel_core {
    struct rdpmc_core core;
    uint16_t models[MODELS_MAX];
} intel_cores[] = {
    {{"nehalem", "nhm", INTEL, false, nehalem}, {0x1a, 0x1e, 0x1f, 0x2e}},
    {{"westmere", "wsm", INTEL, false, nehalem}, {0x25, 0x2c, 0x2f}},
    {{"sandybridge", "snb", INTEL, false, sandy_bridge}, {0x2a, 0x2d}},
    {{"ivybridge", "ivb", INTEL, false, ivy_bridge}, {0x3a, 0x3e}},
    {{"haswell", "hsw", INTEL, false, ivy_bridge}, {0x3c, 0x3f, 0x45, 0x46}},
    {{"broadwell", "bdw", INTEL, false, ivy_bridge}, {0x3d, 0x47, 0x4f, 0x56}},
    {{"skylake", "skl", INTEL, false, ivy_bridge}, {0x4e, 0x5e, 0x66, 0x8e, 0x9e, 0xa5, 0xa6}},
    {{"skylake-x", "skx", INTEL, false, ivy_bridge}, {0x55}},
    {{"icelake", "icl", INTEL, false, ivy_bridge}, {0x7d, 0x7e, 0x8c, 0x8d, 0x9d, 0xa7}},
    {{"icelake-x", "icx", INTEL, false, ivy_bridge}, {0x6a, 0x6c}},
    {{"sapphirerapids", "spr", INTEL, false, ivy_bridge}, {0x8f, 0xcf}},
    {{"graniterapids", "gnr", INTEL, false, ivy_bridge}, {0xad, 0xae}},
    {{"goldencove", "adl_glc", INTEL, false, ivy_bridge}, {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xd7}},
    {{"redwoodcove", NULL, INTEL, false, ivy_bridge}, {0xaa, 0xac, 0xb5}},
    {{"lioncove", NULL, INTEL, false, lion_cove}, {0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5}},
    {{"coyotecove", NULL, INTEL, false, coyote_cove}, {FAMILY(18, 1), FAMILY(18, 3)}},
    {{"panthercove", NULL, INTEL, false, panther_cove}, {FAMILY(19, 1)}},
    {{"silvermont", "slm", INTEL, true, silvermont}, {0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x75}},
    {{"goldmont", "glm", INTEL, true, goldmont}, {0x5c, 0x5f, 0x7a}},
    {{"tremont", "tmt", INTEL, true, goldmont}, {0x86, 0x96, 0x9c}},
    {{"gracemont", "adl_grt", INTEL, true, goldmont}, {0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf}},
    {{"crestmont", NULL, INTEL, true, crestmont}, {0xaa, 0xac, 0xaf, 0xb5, 0xb6}},
    {{"skymont", NULL, INTEL, true, crestmont}, {0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xdd, 0xe5}},
    {{"arcticwolf", NULL, INTEL, true, arctic_wolf}, {FAMILY(18, 1), FAMILY(18, 3)}},
};

static const struct rdpmc_core zen_cores[] = {
    {"zen1", "amd64_fam17h_zen1", AMD, false, zen1},
    {"zen2", "amd64_fam17h_zen2", AMD, false, zen2},
    {"zen3", "amd64_fam19h_zen3", AMD, false, zen3},
    {"zen4", "amd64_fam19h_zen4", AMD, false, zen4},
    {"zen5", "amd64_fam1ah_zen5", AMD, false, zen4},
    {"zen6", "amd64_fam1ah_zen6", AMD, false, zen4},
};

static const struct zen_range {
    uint8_t family, first_model, last_model, generation;
} zen_ranges[] = {
    {0x17, 0x00, 0x2f, 1}, {0x17, 0x30, 0x4f, 2}, {0x17, 0x50, 0x5f, 1}, {0x17, 0x60, 0xff, 2},
    {0x19, 0x00, 0x0f, 3}, {0x19, 0x10, 0x1f, 4}, {0x19, 0x20, 0x5f, 3}, {0x19, 0x60, 0xff, 4},
    {0x1a, 0x00, 0x4f, 5}, {0x1a, 0x50, 0x5f, 6}, {0x1a, 0x60, 0x7f, 5}, {0x1a, 0x80, 0xaf, 6},
    {0x1a, 0xc0, 0xcf, 6}, {0x1a, 0xd0, 0xd7, 5}, {0x1a, 0xd8, 0xef, 6},
};

static const struct rdpmc_core unknown_cores[] = {
    [RDPMC_VENDOR_OTHER] = {"an unknown CPU", NULL, RDPMC_VENDOR_OTHER, false, no_events},
    [INTEL] = {"an unknown Intel core", NULL, INTEL, false, intel},
    [AMD] = {"an unknown AMD core", NULL, AMD, false, amd},
};

#define INTEL_CORES (sizeof intel_cores / sizeof intel_cores[0])
#define ZEN_CORES (sizeof zen_cores / sizeof zen_cores[0])

static const struct rdpmc_core *intel_core_of_model(uint32_t model, bool efficiency_core)
{
    const struct rdpmc_core *found = &unknown_cores[INTEL];

    for (size_t i = 0; i < INTEL_CORES; i++) {
        for (size_t j = 0; j < MODELS_MAX && intel_cores[i].models[j]; j++) {
            if (intel_cores[i].models[j] != model)
                continue;
            found = &intel_cores[i].core;
            if (found->efficiency == efficiency_core)
                return found;
        }
    }
    return found;
}

const struct rdpmc_core *rdpmc_core_of_model(enum rdpmc_vendor vendor, uint32_t family,
                                             uint32_t model, bool efficiency_core)
{
    if (vendor == INTEL)
        return intel_core_of_model(family == 6 ? model : FAMILY(family, model), efficiency_core);
    for (size_t i = 0; vendor == AMD && i < sizeof zen_ranges / sizeof zen_ranges[0]; i++) {
        const struct zen_range *range = &zen_ranges[i];

        if (family == range->family && model >= range->first_model && model <= range->last_model)
            return &zen_cores[range->generation - 1];
    }
    return &unknown_cores[vendor];
}

void rdpmc_core_describe(const struct rdpmc_core *core, enum rdpmc_alias alias, char *text,
                         size_t size)
{
    const char *meaning = rdpmc_aliases[alias].meaning, *stand_in = core->aliases[alias].stand_in;

    if (stand_in)
        snprintf(text, size, "%s. Approximate: on %s this counts %s", meaning, core->name,
                 stand_in);
    else
        snprintf(text, size, "%s", meaning);
}

bool rdpmc_core_has_wide_umask(const struct rdpmc_core *core)
{
    /* An unknown Intel core may be a newer one. */
    return core->aliases == lion_cove || core->aliases == coyote_cove ||
           core->aliases == panther_cove || core->aliases == arctic_wolf ||
           core->aliases == intel || !strcasecmp(core->name, "skymont");
}

bool rdpmc_core_leaks_between_siblings(const struct rdpmc_core *core, uint64_t config)
{
    return (config & 0xfc) == 0xd0 &&
           (!strcasecmp(core->name, "sandybridge") || !strcasecmp(core->name, "ivybridge") ||
            !strcasecmp(core->name, "haswell"));
}

const struct rdpmc_core *rdpmc_core_at(size_t position)
{
    if (position < INTEL_CORES)
        return &intel_cores[position].core;
    return position - INTEL_CORES < ZEN_CORES ? &zen_cores[position - INTEL_CORES] : NULL;
}

const struct rdpmc_core *rdpmc_core_named(const char *name)
{
    const struct rdpmc_core *core;

    for (size_t i = 0; (core = rdpmc_core_at(i)); i++) {
        if (!strcasecmp(name, core->name) || (core->pfm_name && !strcasecmp(name, core->pfm_name)))
            return core;
    }
    return NULL;
}
