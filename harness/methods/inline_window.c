/* The windows of the inline reader: one set for each fence and number of events. */
#include "inline_window.h"

static papi_rdpmc_reader_t reader;
static papi_rdpmc_fence_t chosen_fence;

papi_rdpmc_reader_t *inline_reader(papi_rdpmc_fence_t fence)
{
    chosen_fence = fence;
    return &reader;
}

ALWAYS_INLINE enum verdict one_event(const struct workload *workload, enum kernel_id id,
                                     uint32_t copies, int64_t *counts, papi_rdpmc_fence_t fence)
{
    papi_rdpmc_window_t window;
    struct prepared state;

    if (papi_rdpmc_arm(&reader, &window) != PAPI_OK)
        return VERDICT_LOST;
    IN_REGISTER(window.ecx);
    workload_prepare(workload, id, &state);
    papi_rdpmc_begin_fenced(&window, fence);
    workload_run(&state, id, copies);
    papi_rdpmc_end_fenced(&window, fence);

    long long count;
    const int status = papi_rdpmc_check(&reader, &window, &count);
    counts[0] = count;
    return status == PAPI_OK ? VERDICT_GOOD : VERDICT_DISTURBED;
}

ALWAYS_INLINE enum verdict several_events(const struct workload *workload, enum kernel_id id,
                                          uint32_t copies, int64_t *counts, uint32_t events,
                                          papi_rdpmc_fence_t fence)
{
    papi_rdpmc_group_t group;
    struct prepared state;

    if (papi_rdpmc_group_arm(&reader, &group, events) != PAPI_OK)
        return VERDICT_LOST;
    workload_prepare(workload, id, &state);
    papi_rdpmc_group_begin(&group, events, fence);
    workload_run(&state, id, copies);
    papi_rdpmc_group_end(&group, events, fence);

    long long values[PASS_EVENTS_MAX];
    const int status = papi_rdpmc_group_check(&reader, &group, events, values);
    for (uint32_t i = 0; i < events; i++)
        counts[i] = values[i];
    return status == PAPI_OK ? VERDICT_GOOD : VERDICT_DISTURBED;
}

#define DEFINE_VARIANT(fence, events)                                                              \
    ALWAYS_INLINE enum verdict fence##events(const struct workload *workload, enum kernel_id id,   \
                                             uint32_t copies, int64_t *counts)                     \
    {                                                                                              \
        return (events) == 1 ? one_event(workload, id, copies, counts, PAPI_RDPMC_FENCE_##fence)   \
                             : several_events(workload, id, copies, counts, events,                \
                                              PAPI_RDPMC_FENCE_##fence);                           \
    }                                                                                              \
    DEFINE_WINDOWS(fence##events)
#define DEFINE_FENCE(fence)                                                                        \
    DEFINE_VARIANT(fence, 1);                                                                      \
    DEFINE_VARIANT(fence, 2);                                                                      \
    DEFINE_VARIANT(fence, 3);                                                                      \
    DEFINE_VARIANT(fence, 4)
#define FENCE_ROW(fence)                                                                           \
    [PAPI_RDPMC_FENCE_##                                                                           \
        fence] = {&fence##1_table, &fence##2_table, &fence##3_table, &fence##4_table}

DEFINE_FENCE(NONE);
DEFINE_FENCE(LFENCE);
DEFINE_FENCE(MFENCE);
DEFINE_FENCE(CPUID);

static window_table *const variants[][PASS_EVENTS_MAX] = {
    FENCE_ROW(NONE),
    FENCE_ROW(LFENCE),
    FENCE_ROW(MFENCE),
    FENCE_ROW(CPUID),
};

ALWAYS_INLINE enum verdict locked(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts)
{
    long long start[PASS_EVENTS_MAX] = {0}, stop[PASS_EVENTS_MAX] = {0};
    struct prepared state;

    workload_prepare(workload, id, &state);

    int status = papi_rdpmc_read(&reader, start);
    workload_run(&state, id, copies);
    status |= papi_rdpmc_read(&reader, stop);
    for (uint32_t i = 0; i < reader.events; i++)
        counts[i] = stop[i] - start[i];
    return status == PAPI_OK ? VERDICT_GOOD : VERDICT_LOST;
}

DEFINE_WINDOWS(locked);

enum verdict inline_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    (void)error;
    return run_window(trial->locked ? locked_table : *variants[chosen_fence][reader.events - 1],
                      trial, counts);
}

void inline_call(void)
{
    papi_rdpmc_window_t window;

    if (papi_rdpmc_arm(&reader, &window) == PAPI_OK)
        papi_rdpmc_begin(&window);
}
