/* What a start or a stop needs to read the counters. Against a full L1, each cache set that they
 * touch costs the program that set's misses, so there are few: the head of `marker_setting` and,
 * under perf_event, the head of `marker_thread`. The former shares its set with the kernel's pages.
 */
#ifndef LIKWID_READING_H
#define LIKWID_READING_H

#include "papi_component/counters/reader.h"
#include "region_table.h"

#define MARKER_COUNT_MASK (UINT64_MAX >> (64 - PAPI_RDPMC_USUAL_WIDTH))
#define MARKER_ECX_ROTATION 2 /* it brings RDPMC_ECX_FIXED into the low byte */

/* The counters as set up for one group. It is loaded and stored as a whole. */
struct marker_turn {
    _Alignas(
        uint64_t) uint32_t number; /* it grows at each switch; 0 while the front does not serve */
    uint8_t group, counters, values;
    bool uses_perf_event;
};

struct marker_setting {
    _Alignas(RDPMC_PAGE_BYTES) struct marker_turn turn;
    struct marker_table *tables;
    int32_t thread_offset; /* of `marker_thread`, from any thread's address */
    bool has_thread_register;
    uint8_t ecx[RDPMC_GROUP_MAX];
    uint8_t measured[MARKER_CPUS_MAX / 8]; /* a bit for each CPU */
};

/* Its own counters, under perf_event. */
struct marker_thread {
    _Alignas(MARKER_LINE_BYTES) uint32_t turn; /* that they are for */
    uint32_t opening;                          /* it tells them from all earlier ones */
    const papi_rdpmc_page_t *pages[RDPMC_GROUP_MAX];
};

extern HIDDEN struct marker_setting marker_setting;
extern HIDDEN __thread struct marker_thread marker_thread;

/* Makes a group of the plan the one that is read. */
HIDDEN void marker_begin_turn(uint32_t group);
HIDDEN void marker_end_turns(void);

PAPI_RDPMC_INLINE struct marker_turn marker_turn(void)
{
    struct marker_turn turn;

    __atomic_load(&marker_setting.turn, &turn, __ATOMIC_ACQUIRE);
    return turn;
}

PAPI_RDPMC_INLINE uintptr_t marker_caller(void)
{
    return USUALLY(marker_setting.has_thread_register) ? papi_rdpmc_thread_register()
                                                       : papi_rdpmc_thread();
}

/* `&marker_thread` would load from the GOT and from the thread's control block. */
PAPI_RDPMC_INLINE const struct marker_thread *marker_thread_of(uintptr_t thread)
{
    return (const struct marker_thread *)(thread + marker_setting.thread_offset);
}

/* Linux keeps the CPU's number in the register that rdtscp reads. */
PAPI_RDPMC_INLINE uint32_t marker_cpu_and_time(uint64_t *ticks)
{
    uint32_t low, high, place;

    __asm__ __volatile__("rdtscp" : "=a"(low), "=d"(high), "=c"(place) : : "memory");
    *ticks = (uint64_t)high << 32 | low;
    return place % MARKER_CPUS_MAX;
}

PAPI_RDPMC_INLINE uint32_t marker_cpu(void)
{
    uint64_t unused;

    return marker_cpu_and_time(&unused);
}

/* NULL if LIKWID does not measure that CPU. */
PAPI_RDPMC_INLINE struct marker_table *marker_table_of(uint32_t cpu)
{
    return USUALLY(marker_setting.measured[cpu / 8] >> cpu % 8 & 1) ? &marker_setting.tables[cpu]
                                                                    : NULL;
}

/* The calling thread's, which is added if need be. NULL for such a CPU, or without memory. */
static inline struct marker_region *marker_region_on(uint32_t cpu, struct marker_name name,
                                                     struct marker_turn turn)
{
    struct marker_table *table = marker_table_of(cpu);

    return table ? region_table_get(table, name, turn.group) : NULL;
}

PAPI_RDPMC_INLINE uint32_t marker_ecx(size_t value)
{
    const uint32_t rotated = marker_setting.ecx[value];

    return rotated >> MARKER_ECX_ROTATION | rotated << (32 - MARKER_ECX_ROTATION);
}

PAPI_RDPMC_INLINE uint64_t marker_read_clock(uint32_t ecx)
{
    uint32_t low, high;

    __asm__ __volatile__(".byte 0x0f, 0x01, 0xfd" /* rdpru */
                         : "=a"(low), "=d"(high)
                         : "c"(ecx)
                         : "cc", "memory");
    return (uint64_t)high << 32 | low;
}

/* False if the thread's own counters are not open, or Linux has taken them. A pinned group then
 * stays without, so the pages' times need no look. */
PAPI_RDPMC_INLINE bool marker_read(struct marker_turn turn, uint64_t *values)
{
    size_t i = 0;

    if (turn.uses_perf_event) {
        const struct marker_thread *own = marker_thread_of(marker_caller());

        if (RARELY(own->turn != turn.number))
            return false;
        papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
        do {
            uint64_t total;

            if (RARELY(!papi_rdpmc_sample_total(own->pages[i], &total)))
                return false;
            values[i] = total;
        } while (++i < turn.counters);
    } else {
        papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
        do
            values[i] = papi_rdpmc_raw(marker_ecx(i)) & MARKER_COUNT_MASK;
        while (++i < turn.counters);
    }
    for (; i < turn.values; i++)
        values[i] = marker_read_clock(marker_ecx(i));
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    return true;
}

#endif
