/* What the methods rdpmc and papi-inline share: a reader, and the choice among their windows. */
#ifndef READER_WINDOWS_H
#define READER_WINDOWS_H

#include "method.h"

/* By fence, and by the number of events less one. */
typedef window_table *const reader_windows[PAPI_RDPMC_FENCE_CPUID + 1][PASS_EVENTS_MAX];

extern reader_windows rdpmc_windows, inline_windows;

/* The events of the window that is being run. */
extern papi_rdpmc_reader_t window_reader FIXED_ADDRESS;

/* Gives the reader for the method to bind. */
papi_rdpmc_reader_t *reader_choose(reader_windows *windows, papi_rdpmc_fence_t fence);

enum verdict reader_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error);
void reader_call(void);

/* DEFINE_READER_WINDOWS(table) takes
 *     ALWAYS_INLINE enum verdict window(const struct workload *, enum kernel_id, uint32_t copies,
 *                                       int64_t *counts, uint32_t events, papi_rdpmc_fence_t);
 * A user's kernel is only ever run with one event. */
#define READER_VARIANT(fence, events)                                                              \
    ALWAYS_INLINE enum verdict fence##events(const struct workload *workload, enum kernel_id id,   \
                                             uint32_t copies, int64_t *counts)                     \
    {                                                                                              \
        if (id == KERNEL_USER && (events) > 1)                                                     \
            return VERDICT_FAILED;                                                                 \
        return window(workload, id, copies, counts, events, PAPI_RDPMC_FENCE_##fence);             \
    }                                                                                              \
    DEFINE_WINDOWS(fence##events)
#define READER_FENCE(fence)                                                                        \
    READER_VARIANT(fence, 1);                                                                      \
    READER_VARIANT(fence, 2);                                                                      \
    READER_VARIANT(fence, 3);                                                                      \
    READER_VARIANT(fence, 4)
#define READER_ROW(fence)                                                                          \
    [PAPI_RDPMC_FENCE_##                                                                           \
        fence] = {&fence##1_table, &fence##2_table, &fence##3_table, &fence##4_table}
#define DEFINE_READER_WINDOWS(table)                                                               \
    READER_FENCE(NONE);                                                                            \
    READER_FENCE(LFENCE);                                                                          \
    READER_FENCE(MFENCE);                                                                          \
    READER_FENCE(CPUID);                                                                           \
    reader_windows table = {READER_ROW(NONE), READER_ROW(LFENCE), READER_ROW(MFENCE),              \
                            READER_ROW(CPUID)}

#endif
