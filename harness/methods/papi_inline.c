/* papi-inline: the inline reader of papi_rdpmc.h, bound to a set of the rdpmc component. */
#include "job_group.h"
#include "papi_set.h"
#include "reader_windows.h"

#include <errno.h>

static int open_set(const struct job *job, struct rdpmc_error *error)
{
    papi_set_cause = papi_rdpmc_last_error;

    const int status = papi_set_open(job, true, error);
    if (status || papi_rdpmc_bind(papi_set, reader_choose(&inline_windows, job->fence)) == PAPI_OK)
        return status;
    rdpmc_error_set(error, -EBUSY, "%s", papi_rdpmc_last_error());
    papi_set_close();
    return -EBUSY;
}

METHOD(papi_inline, .open = open_set, .close = papi_set_close, .measure = reader_measure,
       .remedies = job_group_remedies, .call = reader_call, .reopens = true);
