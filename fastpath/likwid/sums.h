/* What a region has counted on one CPU, over all threads that have run there. */
#ifndef LIKWID_SUMS_H
#define LIKWID_SUMS_H

#include "region_table.h"

struct marker_sums {
    const char *name;
    uint32_t cpu, calls;
    uint8_t group;
    bool missed_counts;
    uint64_t ticks, shared_ticks, counts[RDPMC_GROUP_MAX];
};

/* `sums` starts as zeros, with its CPU and group. */
HIDDEN void sums_add(struct marker_sums *sums, struct marker_region *region);

/* False if the count of this event of the group is unavailable. A cause that lies with the front
 * gets a line on standard error. */
HIDDEN bool sums_count(const struct marker_sums *sums, uint32_t event, uint64_t *count);

#endif
