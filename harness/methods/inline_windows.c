/* The windows of papi-inline: the calls of papi_rdpmc.h, as a user's program makes them. */
#include "reader_windows.h"

ALWAYS_INLINE enum verdict one_event(const struct workload *workload, enum kernel_id id,
                                     uint32_t copies, int64_t *counts, papi_rdpmc_fence_t fence)
{
    papi_rdpmc_window_t window;
    struct prepared state;

    if (papi_rdpmc_arm(&window_reader, &window) != PAPI_OK)
        return VERDICT_LOST;
    IN_REGISTER(window.ecx);
    workload_prepare(workload, id, &state);
    /* cpuid takes RBX, but only while the kernel is not running. */
    const bool borrows_rbx = id == KERNEL_USER && fence == PAPI_RDPMC_FENCE_CPUID;
    if (borrows_rbx)
        __asm__ volatile("mov %1, %0" : "=S"(state.user_kernel) : "r"(state.user_kernel));
    papi_rdpmc_begin_fenced(&window, fence);
    if (borrows_rbx)
        __asm__ volatile("mov %1, %0" : "=b"(state.user_kernel) : "S"(state.user_kernel));
    workload_run(&state, id, copies);
    papi_rdpmc_end_fenced(&window, fence);

    long long count;
    const int status = papi_rdpmc_check(&window_reader, &window, &count);
    counts[0] = count;
    return status == PAPI_OK ? VERDICT_GOOD : VERDICT_DISTURBED;
}

ALWAYS_INLINE enum verdict window(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts, uint32_t events,
                                  papi_rdpmc_fence_t fence)
{
    papi_rdpmc_group_t group;
    struct prepared state;

    if (events == 1)
        return one_event(workload, id, copies, counts, fence);
    if (papi_rdpmc_group_arm(&window_reader, &group, events) != PAPI_OK)
        return VERDICT_LOST;
    workload_prepare(workload, id, &state);
    papi_rdpmc_group_begin(&group, events, fence);
    workload_run(&state, id, copies);
    papi_rdpmc_group_end(&group, events, fence);

    long long values[PASS_EVENTS_MAX];
    const int status = papi_rdpmc_group_check(&window_reader, &group, events, values);
    for (uint32_t i = 0; i < events; i++)
        counts[i] = values[i];
    return status == PAPI_OK ? VERDICT_GOOD : VERDICT_DISTURBED;
}

DEFINE_READER_WINDOWS(inline_windows);
