/* papi-rdpmc: PAPI_read on the rdpmc component. */
#include "job_group.h"
#include "papi_set.h"
#include "user_pages.h"

static papi_rdpmc_fence_t fence;

static int open_set(const struct job *job, struct rdpmc_error *error)
{
    papi_set_cause = papi_rdpmc_last_error;

    const int status = papi_set_open(job, true, error);
    if (!status) {
        fence = job->fence;
        papi_rdpmc_set_fence(papi_set, fence);
        user_pages_attach();
    }
    return status;
}

static void close_set(void)
{
    user_pages_detach();
    papi_set_close();
}

/* The first read after Linux has touched a counter takes a longer path. One read beforehand catches
 * up with the past, and a sample with a change inside it is discarded. A window too long for that
 * needs the longer path every time, or its overhead would vary; every fence but lfence takes it. */
static enum verdict measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    const uint32_t changes = user_pages_changes();

    if (trial->locked && fence == PAPI_RDPMC_FENCE_LFENCE)
        papi_rdpmc_set_fence(papi_set, PAPI_RDPMC_FENCE_MFENCE);
    papi_set_call();

    const enum verdict verdict = papi_set_measure(trial, counts, error);
    return verdict == VERDICT_GOOD && !trial->locked && user_pages_changes() != changes
               ? VERDICT_DISTURBED
               : verdict;
}

METHOD(papi_rdpmc, "papi-rdpmc", METHOD_BY_COUNTER, "PAPI_read on the rdpmc component",
       .open = open_set, .close = close_set, .measure = measure, .remedies = job_group_remedies,
       .call = papi_set_call, .print_library = papi_print_library, .reopens = true);
