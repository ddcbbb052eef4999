/* papi_rdpmc_measure, below, counts a function in one call. The inline reader counts a stretch of
 * code without touching memory:
 *
 *     papi_rdpmc_bind(set, &reader);              once, on a running event set
 *     int status = PAPI_RDPMC_DISTURBED;
 *     for (int tries = 0; tries < 100 && status == PAPI_RDPMC_DISTURBED; tries++) {
 *         if (papi_rdpmc_arm(&reader, &window) != PAPI_OK) ...
 *         warm your data;
 *         papi_rdpmc_begin(&window);
 *         the code to count;
 *         papi_rdpmc_end(&window);
 *         status = papi_rdpmc_check(&reader, &window, &count);
 *     }
 *
 * If it is still disturbed, the window is too long; use papi_rdpmc_read.
 * Keep the window a local variable and compile with optimisation, so that it lives in registers.
 * Where it does not, the compiler prints a notice; define PAPI_RDPMC_NO_NOTICE to accept that.
 * A reader belongs to the thread that bound it, which must stay on one kind of core (on one CPU
 * for bare counters). Bind it again after its set has changed or lost its counters, and do not use
 * it after PAPI_cleanup_eventset. */
#ifndef PAPI_RDPMC_H
#define PAPI_RDPMC_H

#include "papi_rdpmc_page.h"

#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes" /* papi.h has two */
#endif
#include <papi.h>
#pragma GCC diagnostic pop

#ifdef __cplusplus
extern "C" {
#endif

/* From the check functions: Linux touched a counter since arm. Measure again. */
#define PAPI_RDPMC_DISTURBED 1

/* The members of these types, and of papi_rdpmc_reader_t, are not for you to use. */

/* A window over the set's first event, held in two general registers. */
typedef struct papi_rdpmc_window {
    uint32_t ecx;
    uint64_t start, stop;
} papi_rdpmc_window_t;

/* A window over up to four events, held in XMM registers to leave the general ones to you. */
typedef uint64_t papi_rdpmc_xmm_t __attribute__((vector_size(16)));
typedef struct papi_rdpmc_lane {
    papi_rdpmc_xmm_t ecx, start, stop;
} papi_rdpmc_lane_t;
typedef struct papi_rdpmc_group {
    papi_rdpmc_lane_t first, second, third, fourth;
} papi_rdpmc_group_t;

/* Binds a reader to a running set of the rdpmc component. Events keep the set's order. */
PAPI_RDPMC_API int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader);

/* Chooses the fence around the rdpmc instructions of PAPI_read, for a set that has events. */
PAPI_RDPMC_API int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence);

/* The cause and remedy of this thread's last error from the component. */
PAPI_RDPMC_API const char *papi_rdpmc_last_error(void);

/* ---- One call that measures. Only papi-rdpmc's own libpapi has it. -------------------------- */

#define PAPI_RDPMC_REPETITIONS_MAX 100000

/* C++ warns of members that an initialiser leaves out, unless they have a default. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define PAPI_RDPMC_OPTIONAL = {}
#else
#define PAPI_RDPMC_OPTIONAL
#endif

/* Both functions are called many times, in the caller's thread, and must return. */
typedef struct papi_rdpmc_task {
    void (*prepare)(void *argument) PAPI_RDPMC_OPTIONAL; /* before each window; may be NULL */
    void (*run)(void *argument) PAPI_RDPMC_OPTIONAL;     /* what is counted, but for its ret */
    void *argument PAPI_RDPMC_OPTIONAL;
    uint32_t repetitions PAPI_RDPMC_OPTIONAL; /* 0 means 31 */
    uint32_t reserved[9] PAPI_RDPMC_OPTIONAL; /* must be 0 */
} papi_rdpmc_task_t;

/* 95%, for a median. It is NAN with fewer than six repetitions. */
typedef struct papi_rdpmc_interval {
    double low, high;
} papi_rdpmc_interval_t;

typedef struct papi_rdpmc_result {
    double count;  /* the first run after prepare */
    double steady; /* a run straight after another */
    papi_rdpmc_interval_t count_interval, steady_interval;
    uint32_t samples;   /* the repetitions behind each median */
    uint32_t discarded; /* windows that were measured again */
    bool locked;        /* too long to go undisturbed, so it was read as by papi_rdpmc_read */
    bool varies;        /* the runs differ by more than layout and noise explain */
    double mean, max;   /* over all runs */
    uint64_t reserved[6];
} papi_rdpmc_result_t;

/* Fills in a result for each of the `count` events, whose names need no rdpmc::: before them. It
 * initialises PAPI if need be, leaves event sets alone, and may run in several threads at once.
 * PAPI_OK; or else a PAPI error, with every figure NAN and the cause in papi_rdpmc_last_error. A
 * task that has other threads do part of its work is such an error. A figure is never below 0: it
 * is NAN then, and papi_rdpmc_last_error says so too. */
PAPI_RDPMC_API int papi_rdpmc_measure(const papi_rdpmc_task_t *task, const char *const *events,
                                      size_t count, papi_rdpmc_result_t *results);

/* ---- The inline reader: one event ----------------------------------------------------------- */

/* PAPI_ECLOST if the event has no counter: the set was stopped, lost it, or crossed a fork.
 * Do not call begin after an error. */
PAPI_RDPMC_INLINE int papi_rdpmc_arm(papi_rdpmc_reader_t *reader, papi_rdpmc_window_t *window);

/* An empty window counts rdpmc, shl, lea and two lfence, and at most one move that restores ECX.
 * It makes no load and no store. */
PAPI_RDPMC_INLINE void papi_rdpmc_begin(papi_rdpmc_window_t *window);
PAPI_RDPMC_INLINE void papi_rdpmc_end(papi_rdpmc_window_t *window);

/* The same with a constant fence: PAPI_RDPMC_FENCE_NONE, _LFENCE, _MFENCE or _CPUID. */
PAPI_RDPMC_INLINE void papi_rdpmc_begin_fenced(papi_rdpmc_window_t *window,
                                               papi_rdpmc_fence_t fence);
PAPI_RDPMC_INLINE void papi_rdpmc_end_fenced(papi_rdpmc_window_t *window, papi_rdpmc_fence_t fence);

/* PAPI_OK with the count, or PAPI_RDPMC_DISTURBED. */
PAPI_RDPMC_INLINE int papi_rdpmc_check(const papi_rdpmc_reader_t *reader,
                                       const papi_rdpmc_window_t *window, long long *count);

/* ---- Up to four events. Pass the same constant `events` to each step. ----------------------- */

PAPI_RDPMC_INLINE int papi_rdpmc_group_arm(papi_rdpmc_reader_t *reader, papi_rdpmc_group_t *group,
                                           uint32_t events);
PAPI_RDPMC_INLINE void papi_rdpmc_group_begin(papi_rdpmc_group_t *group, uint32_t events,
                                              papi_rdpmc_fence_t fence);
PAPI_RDPMC_INLINE void papi_rdpmc_group_end(papi_rdpmc_group_t *group, uint32_t events,
                                            papi_rdpmc_fence_t fence);
PAPI_RDPMC_INLINE int papi_rdpmc_group_check(const papi_rdpmc_reader_t *reader,
                                             const papi_rdpmc_group_t *group, uint32_t events,
                                             long long *counts);

/* ---- Long windows --------------------------------------------------------------------------- */

/* The running total of each event, from an arbitrary start: subtract two reads. It survives
 * preemption and overflow, at the price of reading the kernel's pages. */
PAPI_RDPMC_INLINE int papi_rdpmc_read(const papi_rdpmc_reader_t *reader, long long *totals);

#include "papi_rdpmc_internal.h"

#ifdef __cplusplus
}
#endif

#endif
