/* What a start or a stop needs to read the counters. Against a full L1, each line that a start
 * touches costs the region a whole set's misses, so there are few: the head of `marker_setting`,
 * the head of the thread's log and, under perf_event, the thread's pages. */
#ifndef LIKWID_READING_H
#define LIKWID_READING_H

#include "papi_component/counters/reader.h"
#include "plan.h"

#define MARKER_COUNT_MASK (UINT64_MAX >> (64 - PAPI_RDPMC_USUAL_WIDTH))
#define MARKER_LOG_BYTES 1016
#define MARKER_LINE_BYTES 64
#define MARKER_ECX_ROTATION 2 /* it brings RDPMC_ECX_FIXED into the low byte */

/* The counters as set up for one group. It is loaded and stored as a whole. */
struct marker_turn {
    _Alignas(
        uint64_t) uint32_t number; /* it grows at each switch; 0 while the front does not serve */
    uint8_t group, counters, values;
    bool uses_perf_event;
};

struct marker_setting {
    _Alignas(MARKER_LINE_BYTES) struct marker_turn turn;
    int32_t thread_offset; /* of `marker_thread`, from any thread's address */
    bool has_thread_register;
    uint8_t ecx[RDPMC_GROUP_MAX];
    uint8_t measured[MARKER_CPUS_MAX / 8]; /* a bit for each CPU */
};

struct marker_reading {
    uint64_t ticks;
    uint32_t turn;
    uint16_t cpu;
    uint8_t group, count;
};

/* A start that has only been noted. The region's name follows the values. */
struct marker_start {
    struct marker_reading reading;
    uint64_t values[];
};

struct marker_thread {
    _Alignas(MARKER_LINE_BYTES) uint32_t log_used;
    uint32_t pages_turn; /* that the pages are for */
    char log[MARKER_LOG_BYTES];
    const papi_rdpmc_page_t *pages[RDPMC_GROUP_MAX];
};

enum marker_outcome {
    MARKER_READ,
    MARKER_UNMEASURED_CPU,
    MARKER_MOVED,      /* to another CPU, in the middle of it */
    MARKER_NO_COUNTERS /* the thread's own are not open, or Linux has taken them; the time was read
                        */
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

/* `&marker_thread` would load from the GOT and from the thread's control block. */
PAPI_RDPMC_INLINE struct marker_thread *marker_this_thread(void)
{
    const uintptr_t thread = USUALLY(marker_setting.has_thread_register)
                                 ? papi_rdpmc_thread_register()
                                 : papi_rdpmc_thread();

    return (struct marker_thread *)(thread + marker_setting.thread_offset);
}

/* Linux keeps the CPU's number in the register that rdtscp reads. */
PAPI_RDPMC_INLINE uint16_t marker_cpu_and_time(uint64_t *ticks)
{
    uint32_t low, high, place;

    __asm__ __volatile__("rdtscp" : "=a"(low), "=d"(high), "=c"(place) : : "memory");
    *ticks = (uint64_t)high << 32 | low;
    return place % MARKER_CPUS_MAX;
}

PAPI_RDPMC_INLINE bool marker_is_measured(uint32_t cpu)
{
    return marker_setting.measured[cpu / 8] >> cpu % 8 & 1;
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

/* A pinned group that has lost its counters stays without them, so the pages' times need no look.
 */
PAPI_RDPMC_INLINE bool marker_read_values(struct marker_turn turn, uint64_t *values)
{
    size_t i = 0;

    if (turn.uses_perf_event) {
        const struct marker_thread *thread = marker_this_thread();

        if (RARELY(thread->pages_turn != turn.number))
            return false;
        do {
            uint64_t total;

            if (RARELY(!papi_rdpmc_sample_total(thread->pages[i], &total)))
                return false;
            values[i] = total;
        } while (++i < turn.counters);
    } else {
        do
            values[i] = papi_rdpmc_raw(marker_ecx(i));
        while (++i < turn.counters);
    }
    for (; i < turn.values; i++)
        values[i] = marker_read_clock(marker_ecx(i));
    return true;
}

/* The counters are a CPU's, so the CPU is asked for on both sides of them. Of the two times, the
 * one inside the region is kept. */
PAPI_RDPMC_INLINE enum marker_outcome marker_read(struct marker_turn turn, bool is_start,
                                                  struct marker_reading *reading, uint64_t *values)
{
    uint64_t ticks;
    const uint16_t cpu = marker_cpu_and_time(&ticks);

    if (is_start && RARELY(!marker_is_measured(cpu)))
        return MARKER_UNMEASURED_CPU;
    *reading = (struct marker_reading){ticks, turn.number, cpu, turn.group, turn.values};
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);

    const bool has_values = marker_read_values(turn, values);
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    if (RARELY(marker_cpu_and_time(is_start ? &reading->ticks : &ticks) != reading->cpu))
        return MARKER_MOVED;
    return USUALLY(has_values) ? MARKER_READ : MARKER_NO_COUNTERS;
}

#endif
