/* Event names from libpfm4, which also takes Intel's dotted spelling. */
#include "pfm.h"

#include "code.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define ARCHITECTURAL_PMU "ix86arch" /* any Intel CPU has it */
#define AMD_PMUS "amd64"
#define ADVICE_EXPLAIN                                                                             \
    "'pmc-compare explain NAME' also has perf's lists, and prints the code to use here"

static int encode(const char *name, int default_levels, struct perf_event_attr *attr, int *index)
{
    pfm_perf_encode_arg_t argument = {.attr = attr, .size = sizeof argument};

    memset(attr, 0, sizeof *attr);

    const int status =
        pfm_get_os_event_encoding(name, default_levels, PFM_OS_PERF_EVENT, &argument);
    *index = argument.idx;
    return status;
}

static bool is_core_pmu(int32_t pmu, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info((pfm_pmu_t)pmu, info) == PFM_SUCCESS && info->is_present &&
           info->type == PFM_PMU_TYPE_CORE;
}

static int check_pmu(const char *pmu, const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const bool amd = !strncmp(pmu, AMD_PMUS, strlen(AMD_PMUS));

    if (core->vendor == (amd ? RDPMC_VENDOR_INTEL : RDPMC_VENDOR_AMD))
        return rdpmc_advise(
            rdpmc_error_set(error, -EOPNOTSUPP,
                            "libpfm4 has it for %s, another vendor's CPU, and its code counts "
                            "something else on %s",
                            pmu, core->name),
            "unset LIBPFM_FORCE_PMU and LIBPFM_ENCODE_INACTIVE");
    if (!strncmp(pmu, "adl_", 4) && (!core->pfm_name || strcmp(pmu, core->pfm_name) != 0))
        return rdpmc_fail(error, -EOPNOTSUPP, "it belongs to %s, not to this kind of core", pmu);
    return 0;
}

/* libpfm4 4.13 gives some events the event number 0 of the fixed counters by mistake. So
 * TOPDOWN:BACKEND_BOUND_SLOTS has the code of core cycles, and Goldmont's CPU_CLK_UNHALTED:REF that
 * of instructions. */
static int check_event_number(struct rdpmc_event *event, const char *name, const char *typed,
                              const struct rdpmc_core *core, struct rdpmc_error *error)
{
    if (core->vendor != RDPMC_VENDOR_INTEL || event->config & EVTSEL_EVENT ||
        (event->config & EVTSEL_UMASK) == EVTSEL_INTEL_REFERENCE_CYCLES)
        return 0;
    if (strcasestr(typed, "_SLOTS") || strcasestr(typed, "REF"))
        return rdpmc_advise(rdpmc_error_set(error, -EOPNOTSUPP,
                                            "this libpfm4 gives it a wrong code, %#llx",
                                            (unsigned long long)event->config),
                            ADVICE_EXPLAIN);
    return rdpmc_code_of_fixed(event, name, core, error);
}

static int classify(struct rdpmc_event *event, const struct perf_event_attr *attr, int index,
                    const char *typed, const struct rdpmc_core *core, struct rdpmc_error *error)
{
    pfm_event_info_t info = {.size = sizeof info};
    pfm_pmu_info_t pmu;

    if (attr->type == PERF_TYPE_HARDWARE)
        event->kind = RDPMC_EVENT_GENERIC;
    else if (attr->type == PERF_TYPE_HW_CACHE)
        event->kind = RDPMC_EVENT_CACHE;
    else if (attr->type == PERF_TYPE_SOFTWARE)
        event->kind = RDPMC_EVENT_SOFTWARE;
    else if (pfm_get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS ||
             !is_core_pmu((int32_t)info.pmu, &pmu))
        return rdpmc_fail(error, -EOPNOTSUPP, "rdpmc reads only the core's own counters");
    else if (check_pmu(pmu.name, core, error))
        return error->code;
    else
        return check_event_number(event, info.name, typed, core, error);
    return 0;
}

/* Where the event has no unit mask I, libpfm4 takes L2_LINES_IN.I for its default one, inverted. */
static bool takes_mask_for_modifier(const char *name)
{
    const char *dot = strchr(name, '.');
    char with_value[2 * RDPMC_NAME_MAX + 3];
    struct perf_event_attr attr;
    int index;

    if (!dot || !dot[1] || !strchr("IET", dot[1]) || (dot[2] && dot[2] != ':'))
        return false;
    snprintf(with_value, sizeof with_value, "%.*s=0", (int)(dot + 2 - name), name);
    return encode(with_value, PFM_PLM3, &attr, &index) == PFM_SUCCESS;
}

static int parse_name(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                      struct rdpmc_error *error)
{
    char qualified[2 * RDPMC_NAME_MAX];
    struct perf_event_attr attr, other;
    int index;

    if (strchr(name, ',')) /* libpfm4 would drop all that follows */
        return rdpmc_fail(error, -EINVAL, "a name holds one event, and no comma");

    /* A hybrid CPU has two tables with the same names in them: this core's goes first. */
    snprintf(qualified, sizeof qualified, "%s::%s", core->pfm_name ? core->pfm_name : "", name);
    if (core->pfm_name && encode(qualified, PFM_PLM3, &attr, &index) == PFM_SUCCESS)
        name = qualified;

    const int status = encode(name, PFM_PLM3, &attr, &index);
    if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_NOINIT || status == PFM_ERR_ATTR ||
        status == PFM_ERR_UMASK || takes_mask_for_modifier(name))
        return -ENOENT;
    if (status != PFM_SUCCESS)
        return rdpmc_fail(error, -EINVAL, "libpfm4 says: %s", pfm_strerror(status));
    if (attr.exclude_host)
        return rdpmc_fail(error, -EOPNOTSUPP,
                          "it counts only in guests, and rdpmc reads the caller");
    event->config = attr.config;
    event->config1 = attr.config1;

    /* The name gave a domain if the result does not follow the default. */
    if (encode(name, PFM_PLM0, &other, &index) == PFM_SUCCESS &&
        other.exclude_user == attr.exclude_user && other.exclude_kernel == attr.exclude_kernel) {
        event->domain = (enum rdpmc_domain)((attr.exclude_user ? 0 : RDPMC_DOMAIN_USER) |
                                            (attr.exclude_kernel ? 0 : RDPMC_DOMAIN_KERNEL));
        if (event->domain == RDPMC_DOMAIN_UNSET)
            return rdpmc_fail(error, -EINVAL, "it excludes both user and kernel mode");
    }
    return classify(event, &attr, index, name, core, error);
}

/* Intel renamed these with Skylake and kept their codes, so the newer names serve older cores too.
 */
static const struct {
    const char *newer, *older;
} renamed[] = {
    {"MEM_LOAD_RETIRED", "MEM_LOAD_UOPS_RETIRED"},
    {"MEM_INST_RETIRED", "MEM_UOPS_RETIRED"},
};

int rdpmc_pfm_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                    struct rdpmc_error *error)
{
    const int status = parse_name(event, name, core, error);

    for (size_t i = 0; status == -ENOENT && i < sizeof renamed / sizeof renamed[0]; i++) {
        const size_t length = strlen(renamed[i].newer);
        char older[RDPMC_NAME_MAX + sizeof "UOPS_"];

        if (strncasecmp(name, renamed[i].newer, length) != 0)
            continue;
        snprintf(older, sizeof older, "%s%s", renamed[i].older, name + length);
        return parse_name(event, older, core, error);
    }
    return status;
}

/* Moves to the next event, and on to the next core PMU after the last. */
static bool next_event(struct rdpmc_pfm_walk *walk)
{
    pfm_pmu_info_t info;

    walk->attribute = 0;
    walk->event = walk->pmu ? pfm_get_event_next(walk->event) : -1;
    while (walk->event < 0 && ++walk->pmu < PFM_PMU_MAX) {
        if (is_core_pmu(walk->pmu, &info))
            walk->event = info.first_event;
    }
    return walk->event >= 0;
}

bool rdpmc_pfm_next(struct rdpmc_pfm_walk *walk)
{
    for (bool more = walk->pmu || next_event(walk); more; more = next_event(walk)) {
        pfm_event_info_t event = {.size = sizeof event};
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        const int32_t attribute = walk->attribute++;

        if (pfm_get_event_info(walk->event, PFM_OS_NONE, &event) != PFM_SUCCESS)
            continue;
        /* Unit masks come before the other attributes. */
        if (pfm_get_event_attr_info(walk->event, attribute, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK) {
            snprintf(walk->name, sizeof walk->name, "%s:%s", event.name, mask.name);
            walk->description = mask.desc;
            return true;
        }
        if (attribute == 0) {
            snprintf(walk->name, sizeof walk->name, "%s", event.name);
            walk->description = event.desc;
            return true;
        }
    }
    return false;
}

void rdpmc_pfm_offer(struct rdpmc_suggestion *suggestion)
{
    for (struct rdpmc_pfm_walk walk = {0}; rdpmc_pfm_next(&walk);)
        rdpmc_suggestion_offer(suggestion, walk.name);
}

bool rdpmc_pfm_knows_cpu(void)
{
    pfm_pmu_info_t info;

    for (int32_t pmu = 1; pmu < PFM_PMU_MAX; pmu++) {
        if (is_core_pmu(pmu, &info) && strcmp(info.name, ARCHITECTURAL_PMU) != 0)
            return true;
    }
    return false;
}

static int find(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                const struct rdpmc_core *core, struct rdpmc_error *error)
{
    (void)table;
    return rdpmc_pfm_parse(event, name, core, error);
}

static void explain(struct rdpmc_error *error)
{
    rdpmc_error_wrap(error, error->code, "%s: %s", error->cause,
                     rdpmc_pfm_knows_cpu() ? "libpfm4 does not have the name"
                                           : "this libpfm4 does not know the CPU");
    rdpmc_error_advise(error, "%s%s" ADVICE_EXPLAIN, error->remedy.advice,
                       error->remedy.advice[0] ? " If not, " : "");
}

const struct rdpmc_table rdpmc_pfm_table = {find, rdpmc_pfm_offer, explain};
