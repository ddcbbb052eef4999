/* The regions that the calling thread has started and not yet stopped. */
#include "open_regions.h"

#include "fastpath/notice.h"
#include "own_counters.h"
#include "papi_component/counters/thread.h"
#include "sharers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct open_region {
    struct marker_sums *sums;
    struct marker_reading start;
    uint64_t switches; /* on its CPU, at some time before its start */
    bool missed_counts;
    uint64_t last[RDPMC_GROUP_MAX], counts[RDPMC_GROUP_MAX]; /* as of the thread's last stop */
};

static uint32_t first_turn;

static __thread struct {
    struct open_region *regions;
    uint32_t count, room, first_turn;
    uint64_t switches; /* as of the last stop */
    uint16_t switches_cpu;
} own;

static void on_thread_exit(void)
{
    free(own.regions);
    own.regions = NULL;
    own.count = own.room = 0;
}

static bool grow(void)
{
    static struct rdpmc_watcher watcher = {.at_exit = on_thread_exit};
    struct open_region *grown = reallocarray(own.regions, 2 * own.room + 4, sizeof *grown);

    if (!grown) {
        notice("a region goes uncounted: out of memory");
        return false;
    }
    rdpmc_thread_watch(&watcher);
    own.regions = grown;
    own.room = 2 * own.room + 4;
    return true;
}

static struct open_region *find(struct marker_name name)
{
    for (uint32_t i = own.count; i--;) {
        const struct marker_name *known = &own.regions[i].sums->name;

        if (known->length == name.length && !memcmp(known->text, name.text, name.length))
            return &own.regions[i];
    }
    return NULL;
}

/* As in LIKWID, a second start takes the place of the first. The caller fills in `last`. */
static struct open_region *begin(struct marker_name name, const struct marker_reading *start)
{
    struct marker_sums *sums = sums_find(start->cpu, start->group, name);
    struct open_region *region = sums ? find(name) : NULL;

    if (!sums || (!region && own.count == own.room && !grow()))
        return NULL;
    if (region && region->sums == sums)
        notice("region '%s' was started again before it was stopped", sums->name.text);
    if (!region)
        region = &own.regions[own.count++];
    region->sums = sums;
    region->start = *start;
    region->switches = own.switches_cpu == start->cpu ? own.switches : 0;
    region->missed_counts = false;
    for (uint32_t i = 0; i < start->count; i++)
        region->counts[i] = 0;
    return region;
}

static void empty_log(void)
{
    const uint32_t used = marker_thread.log_used;

    if (own.first_turn != first_turn) {
        own.first_turn = first_turn;
        own.count = 0;
        own.switches = 0;
    }
    marker_thread.log_used = 0;
    for (size_t at = 0; at < used; at += -at % _Alignof(struct marker_start)) {
        const struct marker_start *start = (const struct marker_start *)&marker_thread.log[at];
        const char *text = (const char *)&start->values[start->reading.count];
        const struct marker_name name = {text, strlen(text)};
        struct open_region *region =
            start->reading.turn >= first_turn ? begin(name, &start->reading) : NULL;

        for (uint32_t i = 0; region && i < start->reading.count; i++)
            region->last[i] = start->values[i];
        at = (size_t)(text - marker_thread.log) + name.length + 1;
    }
}

void open_regions_forget_before(uint32_t turn)
{
    first_turn = turn;
}

static void miss_counts(void)
{
    for (uint32_t i = 0; i < own.count; i++)
        own.regions[i].missed_counts = true;
}

void open_regions_make_ready(struct marker_turn turn)
{
    empty_log();
    if (turn.uses_perf_event && !own_counters_run(turn)) {
        miss_counts();
        own_counters_start(turn);
    }
}

int open_regions_start(struct marker_turn turn, struct marker_name name)
{
    for (;;) {
        struct marker_reading where = {0, turn.number, marker_cpu_and_time(&where.ticks),
                                       turn.group, turn.values};
        struct open_region *region = begin(name, &where);

        if (!region)
            return -EFAULT;

        const enum marker_outcome outcome = marker_read(turn, true, &region->start, region->last);
        region->missed_counts = outcome == MARKER_NO_COUNTERS;
        if (outcome != MARKER_UNMEASURED_CPU && outcome != MARKER_MOVED &&
            region->start.cpu == where.cpu)
            return 0;
        *region = own.regions[--own.count];
    }
}

/* Every stop advances all open regions, so that a counter may wrap any number of times in an outer
 * one. Linux's totals and AMD's clocks have 64 bits. */
static void advance_all(const struct marker_values *end)
{
    const uint32_t narrow =
        marker_plan.uses_perf_event ? 0 : marker_plan.groups[end->reading.group].counters;

    for (struct open_region *region = own.regions; region < own.regions + own.count; region++) {
        if (region->start.turn != end->reading.turn || region->start.cpu != end->reading.cpu)
            continue;
        for (uint32_t i = 0; i < end->reading.count; i++) {
            region->counts[i] +=
                (end->values[i] - region->last[i]) & (i < narrow ? MARKER_COUNT_MASK : UINT64_MAX);
            region->last[i] = end->values[i];
        }
    }
}

static void add_call(const struct open_region *region, const struct marker_reading *end)
{
    struct marker_totals *totals = &region->sums->totals;
    const uint64_t ticks = end->ticks - region->start.ticks;
    double shared = 0;

    own.switches_cpu = end->cpu;
    own.switches = sharers_switches(end->cpu);
    if (own.switches != region->switches)
        shared = sharers_part(end->cpu, (double)(__builtin_ia32_rdtsc() - region->start.ticks) /
                                            marker_plan.ticks_per_second);
    sums_lock(end->cpu);
    region->sums->has_stopped = true;
    totals->calls++;
    totals->ticks += ticks;
    totals->shared_ticks += (uint64_t)(shared * (double)ticks);
    totals->missed_counts |= region->missed_counts;
    for (uint32_t i = 0; i < end->count; i++)
        totals->counts[i] += region->counts[i];
    sums_unlock(end->cpu);
}

int open_regions_stop(struct marker_name name, const struct marker_values *end,
                      enum marker_outcome outcome)
{
    empty_log();
    if (outcome == MARKER_READ)
        advance_all(end);
    else if (outcome == MARKER_NO_COUNTERS)
        miss_counts();

    struct open_region *region = find(name);
    if (!region) {
        if (sums_find(end->reading.cpu, end->reading.group, name))
            notice("region '%.*s' was stopped by a thread that had not started it",
                   (int)name.length, name.text);
        return -EFAULT;
    }

    const char *fault =
        region->start.turn != end->reading.turn ? "the group was switched during it"
        : outcome == MARKER_MOVED || region->start.cpu != end->reading.cpu
            ? "its thread moved to another CPU; pin the threads, as likwid-perfctr -C does"
            : NULL;
    if (fault)
        notice("a call of region '%s' is left out: %s", region->sums->name.text, fault);
    else
        add_call(region, &end->reading);
    if (region != &own.regions[--own.count])
        *region = own.regions[own.count];
    return fault ? -EFAULT : 0;
}

struct marker_sums *open_regions_sums(struct marker_turn turn, struct marker_name name)
{
    uint64_t unused;

    empty_log();
    return sums_find(marker_cpu_and_time(&unused), turn.group, name);
}

int open_regions_reset(struct marker_turn turn, struct marker_name name)
{
    struct marker_sums *sums = open_regions_sums(turn, name);
    const struct open_region *region = find(name);

    if (!sums)
        return -EFAULT;
    sums_lock(sums->cpu);

    const bool is_stopped = sums->has_stopped && !(region && region->sums == sums);
    if (is_stopped)
        sums->totals = (struct marker_totals){0};
    sums_unlock(sums->cpu);
    if (!is_stopped)
        notice("region '%s' was not reset: only a stopped one can be", sums->name.text);
    return is_stopped ? 0 : -EFAULT;
}
