/* Takes the place of the reference's windows: each makes one load and two stores, and no more. */
#include "methods/direct_window.h"
#include "methods/reader_windows.h"

#define SPILLS "mov %%rax, (%[base])\n mov %%rax, (%[base])\n mov (%[base]), %%rax\n"
#define SPILLING(events)                                                                           \
    DIRECT_WINDOW(&state, "", SPILLS, base, bytes, events, 1, PAPI_RDPMC_FENCE_LFENCE)

static __attribute__((noinline)) enum verdict spill(int64_t *counts)
{
    uint64_t slot, *base = &slot, bytes = sizeof slot;
    struct direct_state state;

    if (!direct_arm(&window_reader, &state))
        return VERDICT_LOST;
    if (window_reader.events == 1)
        SPILLING(1);
    else
        SPILLING(PASS_EVENTS_MAX);
    return direct_check(&window_reader, &state, counts);
}

#define window(workload, id, copies, counts, events, fence)                                        \
    ((void)(workload), (void)(copies), spill(counts))

DEFINE_READER_WINDOWS(rdpmc_windows);
