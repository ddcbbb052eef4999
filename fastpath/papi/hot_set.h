/* The front's state for each of PAPI's event sets, found by the set's number. All that a call needs
 * for one counter is in one cache line, and for five in two.
 *
 * PAPI never starts a set that the front serves. It stays stopped for PAPI, while the front counts
 * its events and answers for its state. */
#ifndef HOT_SET_H
#define HOT_SET_H

#include "behind.h"

#define LINE_BYTES 64
#define HOT_SETS 4096 /* sets with a higher number take PAPI's path */
#define HOT_ANY_CPU UINT16_MAX

enum hot_mode {
    HOT_UNKNOWN,   /* it has not been started since it last changed */
    HOT_PASSED_ON, /* PAPI has it */
    HOT_STOPPED,
    HOT_PARKED,    /* stopped for the program, but it still has its counters */
    HOT_RELEASING, /* some thread is taking them from it */
    HOT_RUNNING,
    /* Also running, and read under lfence, on a Linux that allows rdfsbase. */
    HOT_RUNNING_DIRECT, /* its events are its counters */
    HOT_RUNNING_ONE     /* and it has only one, on a CPU with one kind of core */
};

/* Which of PAPI's components a set belongs to. A thread runs one set of each at a time. */
enum hot_kind {
    HOT_PERF_EVENT,
    HOT_RDPMC,
    HOT_OTHER_KIND
};

/* How a served set is counted. */
struct served_set {
    _Alignas(LINE_BYTES) struct rdpmc_sums sums;
    struct rdpmc_set *counters; /* the component's own, or else the next member */
    struct rdpmc_set own_counters;
    char *names[RDPMC_GROUP_MAX]; /* of those */
    bool is_too_large_to_park;
};

struct hot_set {
    _Alignas(LINE_BYTES) uint8_t mode;
    uint8_t running_mode, kind, event_count;
    bool has_values;    /* the front started it last, so PAPI has none */
    bool has_regions;   /* it is the set of a thread's high-level regions */
    uint16_t cpu;       /* a parked set starts only there */
    uint64_t review_at; /* its time enabled, from which a stop must ask again whether it may park */
    struct served_set *served;
    struct rdpmc_reader reader;
    long long values[RDPMC_GROUP_MAX]; /* as of its stop */
    uintptr_t created_by, filled_by, started_by;
};

/* The padding keeps each set's first line out of the L1's set 0, which the kernel's pages crowd. */
struct hot_table {
    _Alignas(RDPMC_PAGE_BYTES) char padding[LINE_BYTES];
    struct hot_set sets[HOT_SETS];
};

_Static_assert(sizeof(struct hot_set) == 8 * LINE_BYTES, "first lines stay out of set 0");
_Static_assert(offsetof(struct hot_set, reader.tallies[1]) == LINE_BYTES, "one counter, one line");

extern HIDDEN struct hot_table hot_table;

/* One more than the highest number whose entry may be in use. */
int hot_set_limit(void);

/* The entry, for a caller that will write to it; NULL for a number outside the table. */
struct hot_set *hot_set_claim(int set);

PAPI_RDPMC_INLINE struct hot_set *hot_set_at(int set)
{
    if (RARELY((uint32_t)set >= HOT_SETS))
        return NULL;

    struct hot_set *hot = &hot_table.sets[(uint32_t)set];
    __asm__("" : "+r"(hot)); /* or each member's address is computed from the number again */
    if (!hot)
        __builtin_unreachable();
    return hot;
}

PAPI_RDPMC_INLINE int hot_set_number(const struct hot_set *hot)
{
    return (int)(hot - hot_table.sets);
}

/* NULL unless the front runs the set. */
PAPI_RDPMC_INLINE struct hot_set *hot_set_running(int set)
{
    struct hot_set *hot = hot_set_at(set);

    return hot && hot->mode >= HOT_RUNNING ? hot : NULL;
}

/* Whether the set is in this mode, and has the calling thread's counters. The caller knows that
 * rdfsbase works then. */
PAPI_RDPMC_INLINE bool hot_set_is_callers(const struct hot_set *hot, enum hot_mode mode)
{
    return USUALLY(hot->mode == mode) &&
           USUALLY(hot->reader.thread == papi_rdpmc_thread_register());
}

/* Linux's number for it, without a load. */
PAPI_RDPMC_INLINE uint16_t current_cpu(void)
{
    uint32_t node_and_cpu;

    __asm__ __volatile__("rdtscp" : "=c"(node_and_cpu) : : "rax", "rdx");
    return node_and_cpu & 0xfff;
}

/* Adds the events' values for these counts to `values`, or else stores them there. */
PAPI_RDPMC_INLINE void hot_set_evaluate(const struct hot_set *hot, const long long *counts,
                                        long long *values, bool adds)
{
    const bool is_direct = hot->running_mode != HOT_RUNNING;

    for (uint32_t i = 0; i < hot->event_count; i++)
        values[i] = (adds ? values[i] : 0) + (is_direct ? counts[i] : 0);
    if (!is_direct)
        rdpmc_sums_add_up(&hot->served->sums, counts, values);
}

#endif
