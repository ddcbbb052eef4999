/* The start and the stop of a region. A start finds the region before it reads the counters, and a
 * stop after. The counters are a CPU's, so each asks for its CPU on both sides of them. */
#include "fastpath/fortran_text.h"
#include "fastpath/notice.h"
#include "library.h"
#include "own_counters.h"
#include "sharers.h"

#include <errno.h>

#define OUT_OF_LINE __attribute__((noinline))
/* Above its 48 bits, a counter's value at a start has room for how far it is known to have gone
 * since, shifted by this. So it may wrap many times in a region, if others stop meanwhile. */
#define KNOWN_SHIFT 40
#define QUARTER_SHIFT (PAPI_RDPMC_USUAL_WIDTH - 2)

struct stop_reading {
    struct region_visitor visitor;
    struct marker_turn turn;
    const uint64_t *values;
};

static OUT_OF_LINE int pass_on(int (*call)(const char *), struct marker_name name)
{
    int code = -ENOMEM;

    if (name.most == SIZE_MAX)
        return call(name.text);
    WITH_C_STRING(name.text, (int)name.most, code = call(copy));
    return code;
}

/* False if the thread has moved meanwhile. */
PAPI_RDPMC_INLINE bool open_region(struct marker_region *region, struct marker_turn turn,
                                   uint32_t cpu)
{
    if (USUALLY(marker_cpu_and_time(&region->started) == cpu)) {
        region->turn = turn.number;
        return true;
    }
    region->turn = 0;
    return false;
}

/* For a region's first start, and for whatever is unusual. As in LIKWID, a second start takes the
 * place of the first. */
static OUT_OF_LINE int start_slowly(struct marker_name name)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number)
        return pass_on(likwid()->StartRegion, name);
    for (;;) {
        const uint32_t cpu = marker_cpu();
        struct marker_region *region = marker_region_on(cpu, name, turn);

        if (!region)
            return -EFAULT;
        if (region->turn == turn.number)
            notice("region '%s' was started again before it was stopped", region->name);
        own_counters_prepare(turn);
        region->opening = turn.uses_perf_event ? marker_thread.opening : 0;
        if (!marker_read(turn, region->words))
            region->opening = 0;
        if (open_region(region, turn, cpu))
            return 0;
    }
}

PAPI_RDPMC_INLINE int start(struct marker_name name)
{
    const struct marker_turn turn = marker_turn();

    if (RARELY(!turn.number))
        return start_slowly(name);

    const uint64_t key = marker_key(name, turn.group);
    const uintptr_t thread = marker_caller();
    const uint32_t cpu = marker_cpu();
    struct marker_table *table = marker_table_of(cpu);
    struct marker_region *region = USUALLY(table) ? marker_find(table, key, thread) : NULL;
    if (RARELY(!region || region->turn))
        return start_slowly(name);
    if (turn.uses_perf_event)
        region->opening = marker_thread_of(thread)->opening;
    return USUALLY(marker_read(turn, region->words) && open_region(region, turn, cpu))
               ? 0
               : start_slowly(name);
}

PAPI_RDPMC_INLINE uint64_t counted_since(uint64_t start, uint64_t now)
{
    const uint64_t known = start >> PAPI_RDPMC_USUAL_WIDTH << KNOWN_SHIFT;

    return known + ((now - start - known) & MARKER_COUNT_MASK);
}

static void advance_if_open(struct region_visitor *visitor, struct marker_region *region)
{
    const struct stop_reading *now = (const struct stop_reading *)visitor;

    if (region->thread != papi_rdpmc_thread() || region->turn != now->turn.number)
        return;
    for (uint32_t i = 0; i < now->turn.counters; i++)
        region->words[i] = (region->words[i] & MARKER_COUNT_MASK) |
                           counted_since(region->words[i], now->values[i]) >>
                               KNOWN_SHIFT << PAPI_RDPMC_USUAL_WIDTH;
}

/* The signature has changed since the region's last stop. */
static OUT_OF_LINE void look_closer(struct marker_region *region, struct marker_turn turn,
                                    uint32_t cpu, const uint64_t *values)
{
    struct stop_reading now = {{advance_if_open}, turn, values};

    if (turn.uses_perf_event)
        region->shared_ticks += sharers_ticks_since(cpu, region->started);
    else
        region_table_visit(marker_table_of(cpu), &now.visitor);
}

static OUT_OF_LINE int refuse_stop(struct marker_name name, struct marker_turn turn, uint32_t cpu)
{
    struct marker_region *region = marker_region_on(cpu, name, turn);

    if (!region)
        return -EFAULT;
    region->turn = 0;
    notice("a stop of region '%s' is left out: its thread had not started it, or has moved to "
           "another CPU or group since",
           region->name);
    return -EFAULT;
}

/* Returns the counters' signature. That changes when one of a CPU's passes a quarter of its range,
 * or when Linux has touched the thread's own, as it does at a context switch. */
PAPI_RDPMC_INLINE uint32_t add_counts(struct marker_region *region, struct marker_turn turn,
                                      const uint64_t *values, uintptr_t thread)
{
    uint64_t *counts = marker_totals(region, turn.values)->counts;
    uint32_t signature = 0;
    size_t i = 0;

    if (turn.uses_perf_event) {
        signature = marker_thread_of(thread)->pages[0]->lock;
    } else {
        for (; i < turn.counters; i++) {
            counts[i] += counted_since(region->words[i], values[i]);
            signature = signature << 2 | (uint32_t)(values[i] >> QUARTER_SHIFT);
        }
    }
    for (; i < turn.values; i++) /* Linux's totals and AMD's clocks have 64 bits */
        counts[i] += values[i] - region->words[i];
    return signature;
}

PAPI_RDPMC_INLINE struct marker_name name_of(const char *text, int length)
{
    return (struct marker_name){text, length < 0 ? SIZE_MAX : fortran_trimmed(text, length)};
}

/* A length that is not negative is Fortran's. The values end where the room for them does, next to
 * the stack's other lines. */
PAPI_RDPMC_INLINE int stop(const char *text, int length)
{
    const struct marker_turn turn = marker_turn();
    uint64_t room[RDPMC_GROUP_MAX], *const values = &room[RDPMC_GROUP_MAX - turn.values], ticks;

    if (RARELY(!turn.number))
        return pass_on(likwid()->StopRegion, name_of(text, length));

    const uint32_t cpu = marker_cpu_and_time(&ticks);
    const bool has_values = marker_read(turn, values);
    struct marker_table *table = USUALLY(marker_cpu() == cpu) ? marker_table_of(cpu) : NULL;
    const uintptr_t thread = marker_caller();
    struct marker_region *region =
        USUALLY(table) ? marker_find(table, marker_key(name_of(text, length), turn.group), thread)
                       : NULL;
    if (RARELY(!region || region->turn != turn.number))
        return refuse_stop(name_of(text, length), turn, cpu);

    struct marker_totals *totals = marker_totals(region, turn.values);
    region->turn = 0;
    totals->calls++;
    totals->ticks += ticks - region->started;
    if (turn.uses_perf_event &&
        RARELY(!has_values || region->opening != marker_thread_of(thread)->opening)) {
        region->missed_counts = true;
        return 0;
    }

    const uint32_t signature = add_counts(region, turn, values, thread);
    if (RARELY(signature != totals->signature)) {
        totals->signature = signature;
        look_closer(region, turn, cpu, values);
    }
    return 0;
}

int likwid_markerStartRegion(const char *name)
{
    return start(name_of(name, -1));
}

int likwid_markerStopRegion(const char *name)
{
    return stop(name, -1);
}

/* LIKWID's own Fortran bindings allocate a copy of the name, within the region at a stop. */
PAPI_RDPMC_API fortran_call likwid_markerstartregion_, likwid_markerstopregion_;

void likwid_markerstartregion_(const char *name, int length)
{
    start(name_of(name, length));
}

void likwid_markerstopregion_(const char *name, int length)
{
    stop(name, length);
}
