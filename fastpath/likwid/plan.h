/* Whether LIKWID's groups of events can be served, and from which counters. */
#ifndef LIKWID_PLAN_H
#define LIKWID_PLAN_H

#include "fastpath/interpose.h"
#include "papi_component/counters/group.h"

#define MARKER_GROUPS_MAX 255
#define MARKER_CPUS_MAX 4096 /* rdtscp gives a CPU's number in 12 bits */
#define MARKER_NO_VALUE UINT8_MAX

/* A reading has a value for each of its counters, and then for each of AMD's clocks. */
struct marker_group {
    uint8_t events, counters, values;
    uint8_t value_of[RDPMC_GROUP_MAX]; /* by event; MARKER_NO_VALUE if LIKWID has dropped it */
    uint32_t ecx[RDPMC_GROUP_MAX];     /* by value: for rdpmc on LIKWID's counter, or for rdpru */
    struct rdpmc_event opened[RDPMC_GROUP_MAX]; /* by counter, under perf_event */
};

struct marker_plan {
    struct rdpmc_cpu cpu;
    /* LIKWID was built for perf_event. Its events are inherited, so rdpmc cannot read them, and
     * each thread opens its own. Otherwise it has programmed the counters of each CPU. */
    bool uses_perf_event;
    struct marker_group *groups;
    uint32_t group_count;
    uint16_t cpus[MARKER_CPUS_MAX]; /* that LIKWID measures, in its order; each once */
    uint32_t cpu_count;
    double ticks_per_second;
};

extern HIDDEN struct marker_plan marker_plan;

/* Has LIKWID start its markers, whatever comes of it, and fills the plan in. */
HIDDEN int marker_plan_make(struct rdpmc_error *error);

#endif
