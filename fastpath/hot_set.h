/* All that counting needs of an event set, gathered in one cache line for one counter and two for
 * five. Against a full L1, each line that a call touches costs the program a whole set's misses.
 *
 * A hot set is a cache: PAPI's own state is always current, but for the counts' bases, which are
 * written back before PAPI is called. */
#ifndef HOT_SET_H
#define HOT_SET_H

#include "rdpmc_control.h"

#include <stddef.h>

#define LINE_BYTES 64
#define HOT_SETS 4096 /* sets with a higher number take PAPI's path */
#define HOT_ANY_CPU UINT16_MAX

#define USUALLY(condition) __builtin_expect(!!(condition), 1)
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define SLOW_PATH __attribute__((noinline, cold))

struct hot_counter {
    const papi_rdpmc_page_t *page;
    uint64_t base;
};

struct hot_set {
    /* The thread, in one of the two; both are 0 in an unused entry. A parked set is stopped for
     * PAPI, but still has its counters, so that it starts again without a system call. */
    uintptr_t running_in, parked_in;
    uint64_t time_lost;            /* of the first counter; Linux schedules a group as one */
    EventSetInfo_t *info;          /* it stays when the set is dropped */
    EventSetInfo_t **running_slot; /* where PAPI notes the thread's running set */
    bool has_thread_register;
    bool is_plain; /* it has that and lfence, and its events are its counters */
    uint8_t fence;
    uint8_t count_bytes;             /* eight for each counter */
    uint8_t event_count, term_count; /* no terms if the events are the counters */
    uint16_t cpu;                    /* a parked set starts only there */
    struct hot_counter counters[RDPMC_GROUP_MAX];
    bool parks;
    struct rdpmc_tally *tallies;
    struct rdpmc_term terms[RDPMC_TERMS_MAX];
};

/* The padding keeps every entry out of the L1's set 0, which the kernel's pages crowd. */
struct hot_entry {
    _Alignas(8 * LINE_BYTES) char padding[LINE_BYTES];
    struct hot_set set;
};

/* What a component has of a running set. A term's value is the position of a native event. */
struct hot_source {
    struct rdpmc_tally *tallies;
    uint32_t count;
    const struct rdpmc_term *terms;
    uint32_t term_count;
    papi_rdpmc_fence_t fence;
    bool parks, is_hybrid;
};

extern struct hot_entry hot_sets[HOT_SETS] __attribute__((visibility("hidden")));

/* Of the rdpmc component. `info` may be NULL. */
bool hot_set_is_of_component(const EventSetInfo_t *info);

/* Makes a running set of the calling thread hot, if rdpmc can serve it; NULL otherwise. */
struct hot_set *hot_set_prime(int event_set);

void hot_set_write_back(int event_set);

/* Leaves the set to PAPI. A parked one gives up its counters. */
void hot_set_drop(int event_set);

/* Frees the counters that this thread's parked sets hold, for another set to use. */
void hot_set_drop_parked(void);

/* The sets that this thread of PAPI's made; with NULL, all. */
void hot_set_drop_all(const ThreadInfo_t *master);

/* For a thread that exits: a later one will have its address. */
void hot_set_leave_thread(void);

/* For a forked child. Async-signal-safe. */
void hot_set_forget_all(void);

PAPI_RDPMC_INLINE struct hot_set *hot_set_at(int event_set)
{
    if (RARELY((uint32_t)event_set >= HOT_SETS))
        return NULL;

    struct hot_set *hot = &hot_sets[(uint32_t)event_set].set;
    __asm__("" : "+r"(hot)); /* or each member's address is computed from the number again */
    if (!hot)
        __builtin_unreachable();
    return hot;
}

PAPI_RDPMC_INLINE uintptr_t hot_set_caller(const struct hot_set *hot)
{
    return USUALLY(hot->has_thread_register) ? papi_rdpmc_thread_register() : papi_rdpmc_thread();
}

/* NULL unless the set is hot and runs in the calling thread. */
PAPI_RDPMC_INLINE struct hot_set *hot_set_running(int event_set)
{
    struct hot_set *hot = hot_set_at(event_set);

    return USUALLY(hot && hot->running_in == hot_set_caller(hot)) ? hot : NULL;
}

PAPI_RDPMC_INLINE struct hot_set *hot_set_parked(int event_set)
{
    struct hot_set *hot = hot_set_at(event_set);

    return hot && hot->parked_in == hot_set_caller(hot) ? hot : NULL;
}

/* Linux's number for it, without a load. */
PAPI_RDPMC_INLINE uint16_t current_cpu(void)
{
    uint32_t node_and_cpu;

    __asm__ __volatile__("rdtscp" : "=c"(node_and_cpu) : : "rax", "rdx");
    return node_and_cpu & 0xfff;
}

/* It is asked before the counters are read: a loss after that lies within the call itself. And it
 * looks twice, since Linux may update the page between the two loads. */
PAPI_RDPMC_INLINE bool hot_set_has_kept_counting(const struct hot_set *hot)
{
    const papi_rdpmc_page_t *page = hot->counters[0].page;

    if (USUALLY(page->time_enabled - PAPI_RDPMC_FOLDABLE(uint64_t, page->time_running) ==
                hot->time_lost))
        return true;
    __asm__ __volatile__("" : : : "memory"); /* or the usual case would load for this one */
    return page->time_enabled - page->time_running == hot->time_lost;
}

/* Reads each counter by the kernel's protocol, as papi_rdpmc_sample_total does, and runs `use` with
 * its total in RAX and eight times its number in R9. It is assembly so that no compiler can add a
 * spill. An event without a counter leads to the label `lost`. */
#define HOT_SET_EACH_TOTAL(hot, use, destination)                                                  \
    __asm__ goto(                                                                                  \
        "xor %%r9d, %%r9d\n"                                                                       \
        "1: mov %c[page](%[set], %%r9, 2), %%r10\n"                                                \
        "mov %c[lock](%%r10), %%r11d\n"                                                            \
        "mov %c[index](%%r10), %%ecx; sub $1, %%ecx; jb %l[lost]\n" PAPI_RDPMC_ASM_READ_SIGNED     \
        "add %c[offset](%%r10), %%rax\n"                                                           \
        "cmp %c[lock](%%r10), %%r11d; jne 1b\n" use "\n"                                           \
        "add $8, %%r9d; cmp %c[bytes](%[set]), %%r9b; jne 1b"                                      \
        :                                                                                          \
        : [set] "r"(hot), [counts] "r"(destination),                                               \
          [page] "i"(offsetof(struct hot_set, counters[0].page)),                                  \
          [base] "i"(offsetof(struct hot_set, counters[0].base)),                                  \
          [bytes] "i"(offsetof(struct hot_set, count_bytes)),                                      \
          [lock] "i"(offsetof(papi_rdpmc_page_t, lock)),                                           \
          [index] "i"(offsetof(papi_rdpmc_page_t, index)),                                         \
          [offset] "i"(offsetof(papi_rdpmc_page_t, offset))                                        \
        : "rax", "rcx", "rdx", "r9", "r10", "r11", "cc", "memory"                                  \
        : lost)

PAPI_RDPMC_INLINE uint32_t hot_set_counters(const struct hot_set *hot)
{
    return hot->count_bytes / sizeof(long long);
}

PAPI_RDPMC_INLINE bool hot_set_sample_fenced(const struct hot_set *hot, long long *counts,
                                             papi_rdpmc_fence_t fence)
{
    if (RARELY(!hot_set_has_kept_counting(hot)))
        return false;
    papi_rdpmc_fence(fence);
    HOT_SET_EACH_TOTAL(hot, "sub %c[base](%[set], %%r9, 2), %%rax; mov %%rax, (%[counts], %%r9)",
                       counts);
    papi_rdpmc_fence(fence);
    return true;
lost:
    return false;
}

/* Each counter's count. False if the set has been without its counters. */
PAPI_RDPMC_INLINE bool hot_set_sample(const struct hot_set *hot, long long *counts)
{
    return hot_set_sample_fenced(hot, counts, hot->fence);
}

PAPI_RDPMC_INLINE bool hot_set_zero(struct hot_set *hot)
{
    if (RARELY(!hot_set_has_kept_counting(hot)))
        return false;
    /* Or the first counter would count the misses on the others' pages. */
    for (uint32_t i = 1; i < hot_set_counters(hot); i++)
        (void)hot->counters[i].page->lock;
    papi_rdpmc_fence(hot->fence);
    HOT_SET_EACH_TOTAL(hot, "mov %%rax, %c[base](%[set], %%r9, 2)", hot);
    papi_rdpmc_fence(hot->fence);
    return true;
lost:
    return false;
}

/* Adds the events' values for these counts to `values`, or else stores them there. */
PAPI_RDPMC_INLINE void hot_set_evaluate(const struct hot_set *hot, const long long *counts,
                                        long long *values, bool adds)
{
    const bool is_direct = !hot->term_count;

    for (uint32_t i = 0; i < hot->event_count; i++)
        values[i] = (adds ? values[i] : 0) + (is_direct ? counts[i] : 0);
    for (uint32_t i = 0; i < hot->term_count; i++)
        values[hot->terms[i].value] += hot->terms[i].weight * counts[hot->terms[i].counter];
}

#endif
