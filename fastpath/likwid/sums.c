/* What a region has counted on one CPU, over all threads that have run there. */
#include "sums.h"

#include "fastpath/notice.h"

/* Less than this is a new thread on the way to its own CPU, or one that looks at a queue. */
#define SHARED_PART_MAX 0.05

void sums_add(struct marker_sums *sums, struct marker_region *region)
{
    const uint32_t values = marker_plan.groups[region->group].values;
    const struct marker_totals *totals = marker_totals(region, values);

    sums->name = region->name;
    sums->calls += totals->calls;
    sums->ticks += totals->ticks;
    sums->shared_ticks += region->shared_ticks;
    sums->missed_counts |= region->missed_counts;
    for (uint32_t i = 0; i < values; i++)
        sums->counts[i] += totals->counts[i];
}

bool sums_count(const struct marker_sums *sums, uint32_t event, uint64_t *count)
{
    const uint8_t value = marker_plan.groups[sums->group].value_of[event];

    if (sums->missed_counts) {
        notice(
            "region '%s' has no counts on CPU %u: its thread was without counters for a part of it",
            sums->name, sums->cpu);
        return false;
    }
    if ((double)sums->shared_ticks > SHARED_PART_MAX * (double)sums->ticks) {
        notice("region '%s' has no counts on CPU %u: other threads or processes of the program ran "
               "there during it, and only LIKWID's own events see them; give each thread a CPU of "
               "its own, or set PAPI_RDPMC_DROP_IN=0",
               sums->name, sums->cpu);
        return false;
    }
    if (value != MARKER_NO_VALUE)
        *count = sums->counts[value];
    return value != MARKER_NO_VALUE;
}
