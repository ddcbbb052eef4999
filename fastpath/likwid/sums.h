/* What each region has counted. As in LIKWID, there are sums for each CPU and each group. */
#ifndef LIKWID_SUMS_H
#define LIKWID_SUMS_H

#include "plan.h"

struct marker_name {
    const char *text; /* Fortran's has no null byte */
    size_t length;
};

struct marker_totals {
    uint32_t calls;
    uint64_t ticks, counts[RDPMC_GROUP_MAX]; /* by value */
    uint64_t shared_ticks; /* in which the CPU ran other tasks of the program, uncounted */
    bool missed_counts;
};

struct marker_sums {
    struct marker_name name; /* with a null byte */
    uint16_t cpu;
    uint8_t group;
    bool has_stopped;
    uint64_t order; /* in which they were made, over all CPUs */
    struct marker_totals totals;
    struct marker_sums *next; /* of this CPU */
};

/* Forgets all sums, and makes room for those of the plan's CPUs. */
HIDDEN int sums_prepare(struct rdpmc_error *error);

/* They are made if need be, and last until the next sums_prepare. NULL for a CPU that is not
 * measured, or without memory. */
HIDDEN struct marker_sums *sums_find(uint32_t cpu, uint32_t group, struct marker_name name);

/* Threads may share a CPU, so `totals` and `has_stopped` are used under this lock. */
HIDDEN void sums_lock(uint32_t cpu);
HIDDEN void sums_unlock(uint32_t cpu);
HIDDEN const struct marker_sums *sums_first(uint32_t cpu);

/* By group, then by name. */
HIDDEN int sums_compare(const struct marker_sums *one, const struct marker_sums *other);

/* False if the count of this event of the group is unavailable. The front's own faults get a line
 * on standard error. */
HIDDEN bool sums_count(const struct marker_sums *sums, uint32_t event, uint64_t *count);

#endif
