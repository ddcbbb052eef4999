/* The regions that the calling thread has started and not yet stopped. All of this runs outside the
 * region concerned: a start is only noted in the thread's log, and looked at by a later call. */
#ifndef LIKWID_OPEN_REGIONS_H
#define LIKWID_OPEN_REGIONS_H

#include "reading.h"
#include "sums.h"

struct marker_values {
    struct marker_reading reading;
    uint64_t values[RDPMC_GROUP_MAX];
};

/* Regions of any earlier turn belong to sums that are gone. */
HIDDEN void open_regions_forget_before(uint32_t turn);

/* Empties the log and, under perf_event, sees to it that the thread's counters run. */
HIDDEN void open_regions_make_ready(struct marker_turn turn);

/* Each is as LIKWID's call of that name, and gives 0 or -EFAULT. */
HIDDEN int open_regions_start(struct marker_turn turn, struct marker_name name);
HIDDEN int open_regions_stop(struct marker_name name, const struct marker_values *end,
                             enum marker_outcome outcome);
HIDDEN int open_regions_reset(struct marker_turn turn, struct marker_name name);

/* The sums of that region for the CPU that the thread is on; NULL if that is not measured. */
HIDDEN struct marker_sums *open_regions_sums(struct marker_turn turn, struct marker_name name);

#endif
