/* papi-rdpmc: PAPI_read on the rdpmc component. */
#include "job_group.h"
#include "papi_set.h"

static int open_set(const struct job *job, struct rdpmc_error *error)
{
    papi_set_cause = papi_rdpmc_last_error;

    const int status = papi_set_open(job, true, error);
    if (!status)
        papi_rdpmc_set_fence(papi_set, job->fence);
    return status;
}

METHOD(papi_rdpmc, .open = open_set, .close = papi_set_close, .measure = papi_set_measure,
       .remedies = job_group_remedies, .call = papi_set_call, .print_library = papi_print_library,
       .reopens = true);
