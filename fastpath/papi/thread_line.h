/* A thread's state for the calls that name no event set, in one cache line. It is found by the
 * thread's address, since a shared library's thread-local variables cost six lines to reach. */
#ifndef THREAD_LINE_H
#define THREAD_LINE_H

#include "hot_set.h"

#define THREAD_LINES 1024

struct region;

struct thread_line {
    _Alignas(LINE_BYTES) uintptr_t thread;

    /* PAPI's high-level regions. `cursor` is NULL unless they are ours to record. */
    char *cursor, *limit; /* the free part of the log */
    struct region *innermost;
    int region_set; /* PAPI_NULL if it has none */
    uint8_t region_events;
    bool leaves_regions_to_papi;

    /* PAPI 5's calls, in our libpapi */
    bool counters_run;
    uint8_t counter_events;
    int counter_set;
    uint32_t counter_epoch; /* the set exists if this is current */
    int *counter_codes;
    uint32_t counter_defaults; /* changes_of_defaults, as of when the set was made */
};

extern HIDDEN struct thread_line thread_lines[THREAD_LINES];

/* Gives the thread its entry of the table if that is free, and has its exit watched. False if that
 * is not possible. It moves the thread's line. */
bool thread_line_claim(void);

/* Of a thread that has no entry. */
struct thread_line *thread_line_local(void);

/* Threads' stacks lie an odd number of pages apart. */
PAPI_RDPMC_INLINE struct thread_line *thread_line_entry(uintptr_t thread)
{
    return &thread_lines[thread / RDPMC_PAGE_BYTES % THREAD_LINES];
}

PAPI_RDPMC_INLINE struct thread_line *thread_line(void)
{
    const uintptr_t thread = papi_rdpmc_thread();
    struct thread_line *line = thread_line_entry(thread);

    return USUALLY(line->thread == thread) ? line : thread_line_local();
}

#endif
