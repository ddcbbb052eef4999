/* papi and papi-accum: PAPI_read and PAPI_accum on PAPI's own perf_event component. */
#include "papi_set.h"
#include "user_pages.h"

static int open_set(const struct job *job, struct rdpmc_error *error)
{
    const int status = papi_set_open(job, false, error);

    if (!status)
        user_pages_attach();
    return status;
}

static void close_set(void)
{
    user_pages_detach();
    papi_set_close();
}

static enum verdict measure_reads(const struct trial *trial, int64_t *counts,
                                  struct rdpmc_error *error)
{
    return user_pages_judge(papi_set_measure(trial, counts, error));
}

/* PAPI_accum reads and then resets, so the window runs from one reset to the next read. */
ALWAYS_INLINE enum verdict two_accums(const struct workload *workload, enum kernel_id id,
                                      uint32_t copies, int64_t *counts)
{
    long long before[PASS_EVENTS_MAX] = {0}, during[PASS_EVENTS_MAX] = {0};
    struct prepared state;
    int set = papi_set;

    IN_REGISTER(set);
    workload_prepare(workload, id, &state);

    int code = PAPI_accum(set, before);
    workload_run(&state, id, copies);
    code |= PAPI_accum(set, during);
    for (uint32_t i = 0; i < papi_set_events; i++)
        counts[i] = during[i];
    return code == PAPI_OK ? VERDICT_GOOD : VERDICT_LOST;
}

DEFINE_WINDOWS(two_accums);

/* From 7.0.1 on PAPI leaves the kernel's offset out of a read that follows a reset, so a counter
 * that overflows in between loses a whole period. The resets update the pages equally often each
 * time, so a sample with more updates is discarded. */
static enum verdict measure_accums(const struct trial *trial, int64_t *counts,
                                   struct rdpmc_error *error)
{
    static uint32_t fewest_changes = UINT32_MAX;
    const bool loses_periods =
        PAPI_get_opt(PAPI_LIB_VERSION, NULL) >= PAPI_VERSION_NUMBER(7, 0, 1, 0);

    if (loses_periods && trial->locked)
        return rdpmc_fail(error, VERDICT_FAILED,
                          "the window is too long to go undisturbed, and from PAPI 7.0.1 on "
                          "PAPI_accum is wrong across a counter's overflow");

    const uint32_t before = user_pages_changes();
    const enum verdict verdict = user_pages_judge(run_window(two_accums_table, trial, counts));
    if (!loses_periods || verdict != VERDICT_GOOD)
        return verdict;

    const uint32_t changes = user_pages_changes() - before;
    if (changes < fewest_changes)
        fewest_changes = changes;
    return changes == fewest_changes ? VERDICT_GOOD : VERDICT_DISTURBED;
}

static void call_accum(void)
{
    static long long values[PASS_EVENTS_MAX];

    PAPI_accum(papi_set, values);
}

METHOD(papi, .open = open_set, .close = close_set, .measure = measure_reads,
       .remedies = papi_set_remedies, .call = papi_set_call, .print_library = papi_print_library,
       .reopens = true);

METHOD(papi_accum, .open = open_set, .close = close_set, .measure = measure_accums,
       .remedies = papi_set_remedies, .call = call_accum, .reopens = true);
