/* papi-hl: PAPI's high-level regions on its own perf_event component. */
#include "papi_hl_regions.h"
#include "papi_set.h"

static int open_regions(const struct job *job, struct rdpmc_error *error)
{
    return papi_hl_open(job, false, error);
}

METHOD(papi_hl, .open = open_regions, .measure = papi_hl_measure, .resolve = papi_hl_resolve,
       .remedies = papi_set_remedies, .call = papi_hl_call, .calls_max = PAPI_HL_TIMED_CALLS_MAX);
