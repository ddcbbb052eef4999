/* The calls that register, get and reset a region. Each is about the CPU that the caller is on. */
#include "fastpath/fortran_text.h"
#include "fastpath/notice.h"
#include "library.h"
#include "own_counters.h"
#include "sums.h"

#include <errno.h>
#include <math.h>

/* NULL on a CPU that is not measured. */
static struct marker_region *own_region(struct marker_turn turn, uint32_t cpu, const char *name)
{
    return marker_region_on(cpu, (struct marker_name){name, SIZE_MAX}, turn);
}

int likwid_markerRegisterRegion(const char *name)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number)
        return likwid()->RegisterRegion(name);
    own_region(turn, marker_cpu(), name);
    own_counters_prepare(turn);
    return 0;
}

static void clear(struct marker_region *region, uint32_t values)
{
    struct marker_totals *totals = marker_totals(region, values);

    totals->ticks = totals->calls = 0;
    memset(totals->counts, 0, values * sizeof totals->counts[0]);
    region->shared_ticks = 0;
    region->missed_counts = false;
    region->was_reset = true;
}

int likwid_markerResetRegion(const char *name)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number)
        return likwid()->ResetRegion(name);

    const uint32_t cpu = marker_cpu();
    const struct marker_region *own = own_region(turn, cpu, name);
    struct marker_region *each = NULL;
    bool has_stopped = false;
    if (!own)
        return -EFAULT;
    for (uint64_t path = own->key;
         (each = region_table_next(marker_table_of(cpu), own->key, each, &path));)
        has_stopped |= each->was_reset || marker_totals(each, turn.values)->calls;
    if (!has_stopped || own->turn) {
        notice("region '%s' was not reset: only a stopped one can be", name);
        return -EFAULT;
    }
    for (uint64_t path = own->key;
         (each = region_table_next(marker_table_of(cpu), own->key, each, &path));)
        clear(each, turn.values);
    return 0;
}

static struct marker_sums sums_of(struct marker_turn turn, const char *name)
{
    struct marker_sums sums = {name, marker_cpu(), .group = turn.group};
    const struct marker_region *own = own_region(turn, sums.cpu, name);
    struct marker_region *each = NULL;

    for (uint64_t path = own ? own->key : 0;
         own && (each = region_table_next(marker_table_of(sums.cpu), own->key, each, &path));)
        sums_add(&sums, each);
    return sums;
}

void likwid_markerGetRegion(const char *name, int *event_count, double *counts, double *seconds,
                            int *calls)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number) {
        likwid()->GetRegion(name, event_count, counts, seconds, calls);
        return;
    }

    const struct marker_sums sums = sums_of(turn, name);
    if (calls)
        *calls = (int)sums.calls;
    if (seconds)
        *seconds = (double)sums.ticks / marker_plan.ticks_per_second;
    if (!event_count || !counts)
        return;
    if (*event_count > marker_plan.groups[turn.group].events)
        *event_count = marker_plan.groups[turn.group].events;
    for (int event = 0; event < *event_count; event++) {
        uint64_t count;

        counts[event] = sums_count(&sums, (uint32_t)event, &count) ? (double)count : NAN;
    }
}

PAPI_RDPMC_API fortran_call likwid_markerregisterregion_, likwid_markerresetregion_;
PAPI_RDPMC_API void likwid_markergetregion_(const char *name, int *event_count, double *counts,
                                            double *seconds, int *calls, int length);

void likwid_markerregisterregion_(const char *name, int length)
{
    WITH_C_STRING(name, length, likwid_markerRegisterRegion(copy));
}

void likwid_markerresetregion_(const char *name, int length)
{
    WITH_C_STRING(name, length, likwid_markerResetRegion(copy));
}

void likwid_markergetregion_(const char *name, int *event_count, double *counts, double *seconds,
                             int *calls, int length)
{
    WITH_C_STRING(name, length, likwid_markerGetRegion(copy, event_count, counts, seconds, calls));
}
