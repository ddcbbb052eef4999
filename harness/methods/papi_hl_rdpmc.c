/* papi-hl-rdpmc: PAPI's high-level regions on the rdpmc component, through the fast path. */
#include "job_group.h"
#include "papi_hl_regions.h"
#include "papi_set.h"

#include <stdlib.h>

static int open_regions(const struct job *job, struct rdpmc_error *error)
{
    papi_set_cause = papi_rdpmc_last_error;
    setenv("PAPI_RDPMC_FENCE", rdpmc_fence_names[job->fence], 1); /* the regions' set is PAPI's */
    return papi_hl_open(job, true, error);
}

METHOD(papi_hl_rdpmc, .open = open_regions, .measure = papi_hl_measure, .resolve = papi_hl_resolve,
       .remedies = job_group_remedies, .call = papi_hl_call, .calls_max = PAPI_HL_TIMED_CALLS_MAX);
