/* The CPU to measure on, and what hwloc knows of it. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include "cache.h"
#include "papi_component/events/error.h"

#define CPU_ANY (-1)
#define SPARE_CPUS_MAX 3 /* more would only wait for the slowest method */

struct topology {
    uint32_t cpu;
    struct caches caches;
    uint32_t core_kinds;
    char siblings[64]; /* the other hardware threads of its core; empty if there are none */
    char model[128];
    uint32_t spare_cpus[SPARE_CPUS_MAX]; /* others that it may use, if none was asked for */
    uint32_t spare_count;
};

/* Pins the process, and so its children, to `cpu` or to one of its affinity mask. */
int topology_pin(struct topology *topology, int32_t cpu, struct rdpmc_error *error);

/* Those of the CPU that topology_pin would choose. The affinity and the variables stay as they are.
 */
struct caches topology_caches(void);

#endif
