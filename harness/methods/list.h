/* The methods, in the order of reports. The program and the workers both read this table. */
#ifndef METHOD_LIST_H
#define METHOD_LIST_H

#include "traits.h"

/* row(id, name, the worker that links its file, traits, description) */
/* clang-format off */
#define EACH_METHOD(row)                                                                           \
    row(rdpmc, "rdpmc", "worker-direct", METHOD_BY_COUNTER | METHOD_IS_REFERENCE,                  \
        "two fenced rdpmc instructions")                                                           \
    row(papi_inline, "papi-inline", "worker-component", METHOD_BY_COUNTER,                         \
        "the rdpmc component's inline reader")                                                     \
    row(papi_rdpmc, "papi-rdpmc", "worker-component", METHOD_BY_COUNTER,                           \
        "PAPI_read on the rdpmc component")                                                        \
    row(papi_hl_rdpmc, "papi-hl-rdpmc", "worker-component", METHOD_BY_COUNTER,                     \
        "PAPI_hl_region_begin and _end on the rdpmc component")                                    \
    row(papi, "papi", "worker-papi", 0, "PAPI_read on PAPI's own perf_event component")            \
    row(papi_accum, "papi-accum", "worker-papi", 0,                                                \
        "PAPI_accum there, today's PAPI_read_counters")                                            \
    row(papi_hl, "papi-hl", "worker-papi", 0, "PAPI_hl_region_begin and _end")                     \
    row(likwid_rdpmc, "likwid-rdpmc", "worker-likwid", METHOD_NEEDS_PMU | METHOD_IN_DROP_IN_MODE,  \
        "LIKWID's marker API in drop-in mode")                                                     \
    row(likwid, "likwid", "worker-likwid", METHOD_NEEDS_PMU,                                       \
        "LIKWID's marker API")                                                                     \
    row(perf_stat, "perf-stat", "worker-direct", METHOD_STARTS_PROCESS | METHOD_HAS_NO_CALL,       \
        "perf stat around the whole process")                                                      \
    row(perf_stat_region, "perf-stat-region", "worker-direct", METHOD_STARTS_PROCESS,              \
        "perf stat --control around the region")                                                   \
    row(perf_read, "perf-read", "worker-direct", 0, "read() on a perf_event descriptor")           \
    row(msr, "msr", "worker-direct", METHOD_BY_COUNTER | METHOD_READS_MSRS,                        \
        "pread() on /dev/cpu/N/msr")
/* clang-format on */

#endif
