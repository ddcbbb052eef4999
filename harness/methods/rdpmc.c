/* rdpmc: the instruction itself, on events opened through perf_event. No library is involved. */
#include "job_group.h"
#include "reader_windows.h"

static struct rdpmc_group group;

static void close_group(void)
{
    rdpmc_group_close(&group);
}

static int open_group(const struct job *job, struct rdpmc_error *error)
{
    int status = job_group_start(&group, job->events, job->event_count, false, error);

    if (!status)
        status = rdpmc_group_bind(&group, reader_choose(&rdpmc_windows, job->fence), error);
    if (status)
        close_group();
    return status;
}

METHOD(rdpmc, .open = open_group, .close = close_group, .measure = reader_measure,
       .remedies = job_group_remedies, .call = reader_call, .reopens = true);
