/* Runs a trial in the right window of a reader. */
#include "reader_windows.h"

papi_rdpmc_reader_t window_reader;
static reader_windows *chosen_windows;
static papi_rdpmc_fence_t chosen_fence;

papi_rdpmc_reader_t *reader_choose(reader_windows *windows, papi_rdpmc_fence_t fence)
{
    chosen_windows = windows;
    chosen_fence = fence;
    return &window_reader;
}

/* Inlined, its loop would be aligned with more or fewer nop after each number of copies. */
static __attribute__((noinline)) int read_totals(long long *totals)
{
    return papi_rdpmc_read(&window_reader, totals);
}

ALWAYS_INLINE enum verdict locked(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts)
{
    long long start[PASS_EVENTS_MAX] = {0}, stop[PASS_EVENTS_MAX] = {0};
    struct prepared state;

    workload_prepare(workload, id, &state);

    int status = read_totals(start);
    workload_run(&state, id, copies);
    status |= read_totals(stop);
    for (uint32_t i = 0; i < window_reader.events; i++)
        counts[i] = stop[i] - start[i];
    return status == PAPI_OK ? VERDICT_GOOD : VERDICT_LOST;
}

DEFINE_WINDOWS(locked);

static enum verdict run_unlocked(const struct trial *trial, int64_t *counts)
{
    return run_window(*(*chosen_windows)[chosen_fence][window_reader.events - 1], trial, counts);
}

/* The registers that survive a call hold the state of one event, and no more. */
static enum verdict run_event_by_event(const struct trial *trial, int64_t *counts)
{
    const papi_rdpmc_reader_t all = window_reader;
    enum verdict verdict = VERDICT_GOOD;

    window_reader.events = 1;
    for (uint32_t i = 0; i < all.events && verdict == VERDICT_GOOD; i++) {
        int64_t one[PASS_EVENTS_MAX];

        window_reader.page[0] = all.page[i];
        verdict = run_unlocked(trial, one);
        counts[i] = one[0];
    }
    window_reader = all;
    return verdict;
}

enum verdict reader_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    (void)error;
    if (trial->locked)
        return run_window(locked_table, trial, counts);
    return trial->workload->id == KERNEL_USER ? run_event_by_event(trial, counts)
                                              : run_unlocked(trial, counts);
}

void reader_call(void)
{
    papi_rdpmc_window_t window;

    if (papi_rdpmc_arm(&window_reader, &window) == PAPI_OK)
        papi_rdpmc_begin(&window);
}
