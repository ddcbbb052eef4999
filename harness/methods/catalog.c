/* The table of methods, as the program sees them. */
#include "catalog.h"

#include <strings.h>

#define BY_COUNTER (METHOD_NEEDS_PMU | METHOD_READS_BARE)

const struct method_entry method_catalog[] = {
    {"rdpmc", "worker-direct", "two fenced rdpmc instructions", BY_COUNTER},
    {"papi-inline", "worker-component", "the rdpmc component's inline reader", BY_COUNTER},
    {"papi-rdpmc", "worker-component", "PAPI_read on the rdpmc component", BY_COUNTER},
    {"papi", "worker-papi", "PAPI_read on PAPI's own perf_event component", 0},
    {"papi-accum", "worker-papi", "PAPI_accum there, today's PAPI_read_counters", 0},
    {"papi-hl", "worker-papi", "PAPI_hl_region_begin and _end", 0},
    {"likwid", "worker-likwid", "LIKWID's marker API", METHOD_NEEDS_PMU},
    {"perf-stat", "worker-direct", "perf stat around the whole process", METHOD_STARTS_PROCESS},
    {"perf-stat-region", "worker-direct", "perf stat --control around the region",
     METHOD_STARTS_PROCESS},
    {"perf-read", "worker-direct", "read() on a perf_event descriptor", 0},
    {"msr", "worker-direct", "pread() on /dev/cpu/N/msr", BY_COUNTER},
};

const size_t method_count = sizeof method_catalog / sizeof method_catalog[0];

_Static_assert(sizeof method_catalog / sizeof method_catalog[0] <= METHODS_MAX,
               "raise METHODS_MAX");

const char *const *method_names(void)
{
    static const char *names[METHODS_MAX + 1];

    for (size_t i = 0; i < method_count; i++)
        names[i] = method_catalog[i].name;
    return names;
}

const struct method_entry *method_named(const char *name)
{
    for (size_t i = 0; i < method_count; i++) {
        if (!strcasecmp(name, method_catalog[i].name))
            return &method_catalog[i];
    }
    return NULL;
}
