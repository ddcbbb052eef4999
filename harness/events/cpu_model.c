/* CPU models by the names that people know. The numbers are those of the mapfile.csv of Intel's
 * event lists, and of Linux's arch/x86/kernel/cpu/amd.c. */
#include "cpu_model.h"

#include "papi_component/counters/cpu.h"

#include <cpuid.h>
#include <errno.h>

#define INTEL RDPMC_VENDOR_INTEL
#define AMD RDPMC_VENDOR_AMD
#define ATOM_SUFFIX "-atom"
#define NAMES_MAX 4
#define NO_PFM_TABLE "perf" /* it has no core's events */

/* Cores' own names need no line. */
static const struct product {
    const char *names[NAMES_MAX];
    enum rdpmc_vendor vendor;
    uint8_t family, model, stepping;
    const char *pfm_name; /* where libpfm4 has a table for it apart from its core's */
} products[] = {
    {{"nehalem-ex"}, INTEL, 6, 0x2e, 0, "nhm_ex"},
    {{"westmere-ep"}, INTEL, 6, 0x2c, 0, "wsm_dp"},
    {{"sandybridge-ep", "jaketown"}, INTEL, 6, 0x2d, 0, "snb_ep"},
    {{"ivybridge-ep", "ivytown"}, INTEL, 6, 0x3e, 0, "ivb_ep"},
    {{"haswell-ep", "haswell-x"}, INTEL, 6, 0x3f, 0, "hsw_ep"},
    {{"broadwell-ep", "broadwell-x"}, INTEL, 6, 0x4f, 0, "bdw_ep"},
    {{"broadwell-de"}, INTEL, 6, 0x56, 0, NULL},
    {{"kabylake", "whiskeylake"}, INTEL, 6, 0x8e, 0, NULL},
    {{"coffeelake"}, INTEL, 6, 0x9e, 0, NULL},
    {{"cometlake"}, INTEL, 6, 0xa5, 0, NULL},
    {{"skylake-sp", "skylake-avx512"}, INTEL, 6, 0x55, 0, NULL},
    {{"cascadelake", "cascadelake-x", "clx", "cooperlake"}, INTEL, 6, 0x55, 5, "clx"},
    {{"icelake-client"}, INTEL, 6, 0x7e, 0, NULL},
    {{"icelake-sp", "icelake-server"}, INTEL, 6, 0x6a, 0, NULL},
    {{"tigerlake"}, INTEL, 6, 0x8c, 0, NULL},
    {{"rocketlake"}, INTEL, 6, 0xa7, 0, NULL},
    {{"emeraldrapids", "emr"}, INTEL, 6, 0xcf, 0, NULL},
    {{"diamondrapids"}, INTEL, 19, 0x01, 0, NULL},
    {{"alderlake", "adl"}, INTEL, 6, 0x97, 0, NULL},
    {{"alderlake-n"}, INTEL, 6, 0xbe, 0, NULL},
    {{"raptorlake"}, INTEL, 6, 0xb7, 0, NULL},
    {{"meteorlake"}, INTEL, 6, 0xaa, 0, NULL},
    {{"lunarlake"}, INTEL, 6, 0xbd, 0, NULL},
    {{"arrowlake"}, INTEL, 6, 0xc6, 0, NULL},
    {{"pantherlake"}, INTEL, 6, 0xcc, 0, NULL},
    {{"novalake"}, INTEL, 18, 0x01, 0, NULL},
    {{"goldmont-plus", "geminilake"}, INTEL, 6, 0x7a, 0, NULL},
    {{"elkhartlake"}, INTEL, 6, 0x96, 0, NULL},
    {{"snowridge"}, INTEL, 6, 0x86, 0, NULL},
    {{"sierraforest"}, INTEL, 6, 0xaf, 0, NULL},
    {{"grandridge"}, INTEL, 6, 0xb6, 0, NULL},
    {{"clearwaterforest"}, INTEL, 6, 0xdd, 0, NULL},
    {{"naples", "zen", "znver1"}, AMD, 0x17, 0x01, 0, NULL},
    {{"rome", "znver2"}, AMD, 0x17, 0x31, 0, NULL},
    {{"milan", "znver3"}, AMD, 0x19, 0x01, 0, NULL},
    {{"genoa", "znver4"}, AMD, 0x19, 0x11, 0, NULL},
    {{"bergamo", "siena"}, AMD, 0x19, 0xa0, 0, NULL},
    {{"turin", "znver5"}, AMD, 0x1a, 0x02, 0, NULL},
};

static const char *pmu_of(const struct rdpmc_core *core)
{
    return core->efficiency ? "cpu_atom" : "cpu_core";
}

struct cpu_model cpu_model_here(void)
{
    uint32_t version = 0, unused;
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    __get_cpuid(1, &version, &unused, &unused, &unused);
    return (struct cpu_model){cpu.core, (version >> 8 & 0xf) + (version >> 20 & 0xff),
                              (version >> 4 & 0xf) | (version >> 12 & 0xf0), version & 0xf,
                              .pmu = cpu.pmu.hybrid ? cpu.pmu.name : pmu_of(cpu.core)};
}

static struct cpu_model model_of(const struct product *product, bool efficiency)
{
    const struct rdpmc_core *core =
        rdpmc_core_of_model(product->vendor, product->family, product->model, efficiency);
    const char *pfm_name = product->pfm_name ? product->pfm_name : core->pfm_name;

    return (struct cpu_model){core,           product->family,
                              product->model, product->stepping,
                              pmu_of(core),   pfm_name ? pfm_name : NO_PFM_TABLE};
}

/* "Coffee Lake" is coffeelake. */
static bool is_named(const char *typed, const char *name)
{
    for (; name; typed++, name++) {
        typed += strspn(typed, " _-");
        name += strspn(name, "_-");
        if (g_ascii_tolower(*typed) != *name || !*name)
            return !*typed && !*name;
    }
    return false;
}

static bool find_product(struct cpu_model *model, const char *name, bool efficiency)
{
    for (const struct product *product = products; product < products + G_N_ELEMENTS(products);
         product++) {
        for (size_t i = 0; i < NAMES_MAX; i++) {
            if (is_named(name, product->names[i])) {
                *model = model_of(product, efficiency);
                return true;
            }
        }
    }
    return false;
}

/* A core stands for the first model that has it. */
static bool find_core(struct cpu_model *model, const char *name)
{
    static const struct product families[] = {{.vendor = INTEL, 6},  {.vendor = INTEL, 18},
                                              {.vendor = INTEL, 19}, {.vendor = AMD, 0x17},
                                              {.vendor = AMD, 0x19}, {.vendor = AMD, 0x1a}};
    const struct rdpmc_core *core;

    for (size_t i = 0; (core = rdpmc_core_at(i)); i++) {
        if (is_named(name, core->name) || is_named(name, core->pfm_name))
            break;
    }
    for (size_t i = 0; core && i < G_N_ELEMENTS(families); i++) {
        struct product product = families[i];

        do {
            *model = model_of(&product, core->efficiency);
            if (model->core == core)
                return true;
        } while (++product.model);
    }
    return false;
}

/* intel-6-55 or GenuineIntel-6-55-7: the family in decimal, the rest in hexadecimal. */
static bool find_signature(struct cpu_model *model, const char *name, bool efficiency)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?:genuine|authentic)?(intel|amd)-(\\d\\d?)-([0-9a-f]{1,2})(?:-([0-9a-f]))?$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, name, 0);

    if (g_strv_length(parts) < 5)
        return false;

    struct product given = {.vendor = g_ascii_tolower(*parts[1]) == 'i' ? INTEL : AMD,
                            (uint8_t)g_ascii_strtoull(parts[2], NULL, 10),
                            (uint8_t)g_ascii_strtoull(parts[3], NULL, 16),
                            (uint8_t)g_ascii_strtoull(parts[4], NULL, 16)};
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++) {
        if (products[i].family == given.family && products[i].model == given.model &&
            products[i].stepping <= given.stepping)
            given.pfm_name = products[i].pfm_name;
    }
    *model = model_of(&given, efficiency);
    return true;
}

int cpu_model_named(struct cpu_model *model, const char *name, struct rdpmc_error *error)
{
    const bool atom = g_str_has_suffix(name, ATOM_SUFFIX);
    const char *stem = text_printf("%.*s", (int)(strlen(name) - atom * strlen(ATOM_SUFFIX)), name);

    if (find_product(model, stem, atom) || find_core(model, stem) ||
        find_signature(model, stem, atom))
        return atom && !model->core->efficiency
                   ? rdpmc_fail(error, -EINVAL, "%s has no E-cores that we know", stem)
                   : 0;
    return rdpmc_advise(
        rdpmc_error_set(error, -EINVAL, "'%.40s' is unknown", name),
        "give a core or a product, such as skylake, coffeelake, zen3 or genoa ('list' "
        "has them all), or VENDOR-FAMILY-MODEL, such as intel-6-55");
}

text_list cpu_model_names(void)
{
    text_list names = {0};

    for (size_t i = 0; rdpmc_core_at(i); i++)
        list_add(names, rdpmc_core_at(i)->name);
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
        list_add(names, products[i].names[0]);
    return names;
}

const char *cpu_model_signature(const struct cpu_model *model)
{
    static const char *const vendors[] = {
        "Other", [INTEL] = "GenuineIntel", [AMD] = "AuthenticAMD"};

    return text_printf("%s-%u-%X-%X", vendors[model->core->vendor], model->family, model->model,
                       model->stepping);
}
