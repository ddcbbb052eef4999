/* JOB_PER_ACCESS: counts each access of a loop by itself. */
#ifndef PER_ACCESS_H
#define PER_ACCESS_H

#include "job/job.h"

int count_each_access(const struct job *job, struct rdpmc_error *error);

#endif
