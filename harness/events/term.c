/* One hardware event of a run, with what is known of its meaning. */
#include "term.h"

#include "rdpmc_generic.h"

#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INTEL_REFERENCE_CYCLES 0x0300
#define ZEN_L2_REQUESTS 0xff60
#define ZEN_L2_MISSES 0x0964

void term_load_tables(const struct rdpmc_core *core)
{
    pfm_terminate();
    unsetenv("LIBPFM_DISABLED_PMUS");
    unsetenv("LIBPFM_ENCODE_INACTIVE");
    unsetenv("LIBPFM_VERBOSE");
    unsetenv("LIBPFM_DEBUG");
    unsetenv("LIBPFM_FORCE_PMU");
    if (core)
        setenv("LIBPFM_FORCE_PMU", core->pfm_name ? core->pfm_name : "perf", 1);
    pfm_initialize(); /* if it fails, aliases and codes still work */
    unsetenv("LIBPFM_FORCE_PMU");
}

/* What Linux programs for perf's generic events, where that is certain. */
static uint64_t raw_behind_generic(const char *name, const struct rdpmc_core *core)
{
    const struct rdpmc_encoding *aliases = core->aliases;
    const bool intel = core->vendor == RDPMC_VENDOR_INTEL, zen = !intel && core->pfm_name;
    const bool big_core = intel && !core->efficiency && strcmp(core->name, "sandybridge") != 0 &&
                          strcmp(core->name, "ivybridge") != 0;
    const struct {
        const char *name;
        uint64_t raw;
    } mapping[] = {
        {"instructions", aliases[RDPMC_INSTRUCTIONS].config},
        {"cycles", aliases[RDPMC_CYCLES].config},
        {"branches", aliases[RDPMC_BRANCHES].config},
        {"ref-cycles", intel ? INTEL_REFERENCE_CYCLES : 0},
        {"cache-references", zen ? ZEN_L2_REQUESTS : aliases[RDPMC_LLC_REFERENCE].config},
        {"cache-misses", zen ? ZEN_L2_MISSES : aliases[RDPMC_LLC_MISS].config},
        {"L1-dcache-load-misses", core->perf_l1d_load_misses},
        {"L1-dcache-loads", big_core ? aliases[RDPMC_LOADS].config : 0},
        {"L1-dcache-stores", big_core ? aliases[RDPMC_STORES].config : 0},
    };

    for (size_t i = 0; name && i < sizeof mapping / sizeof mapping[0]; i++) {
        if (!strcmp(name, mapping[i].name))
            return mapping[i].raw;
    }
    return 0;
}

int term_parse(struct term *term, const char *name, const struct rdpmc_core *core,
               enum rdpmc_domain domain, struct rdpmc_error *error)
{
    static const char *const papi_prefixes[] = {COMPONENT_PREFIX, "perf_raw::"};

    for (size_t i = 0; i < sizeof papi_prefixes / sizeof papi_prefixes[0]; i++) {
        if (!strncmp(name, papi_prefixes[i], strlen(papi_prefixes[i])))
            name += strlen(papi_prefixes[i]);
    }

    const int status = rdpmc_event_parse(&term->event, name, core, error);
    if (status)
        return status;
    snprintf(term->name, sizeof term->name, "%s", name);
    if (term->event.domain == RDPMC_DOMAIN_UNSET && term->event.kind != RDPMC_EVENT_BARE)
        term->event.domain = domain;
    term->raw = term->event.kind == RDPMC_EVENT_RAW
                    ? term->event.config
                    : raw_behind_generic(rdpmc_generic_name(&term->event), core);
    term->alias = rdpmc_alias_named(name);
    for (uint32_t alias = 0; term->alias == RDPMC_ALIAS_COUNT && alias < RDPMC_ALIAS_COUNT;
         alias++) {
        if (term->raw && !term->event.config1 && term->raw == core->aliases[alias].config)
            term->alias = (enum rdpmc_alias)alias;
    }
    term->stand_in = term->alias == RDPMC_ALIAS_COUNT ? NULL : core->aliases[term->alias].stand_in;
    return 0;
}
