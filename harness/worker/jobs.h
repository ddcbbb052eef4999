/* The jobs of a worker that have a file of their own. */
#ifndef JOBS_H
#define JOBS_H

#include "methods/method.h"

int place_events(const struct job *job, struct rdpmc_error *error);
/* Its RECORD_WORKING has a bit for each enum user_role that it found. -ENOTSUP: it loads and runs,
 * but cannot be counted. */
int try_kernel(const struct job *job, struct rdpmc_error *error);
int try_workload(const struct workload *workload, struct rdpmc_error *error);
int count_kernel(const struct job *job, struct rdpmc_error *error);
int sample_kernels(const struct job *job, const struct method *method, struct rdpmc_error *error);
int sample_in_full_l1(const struct job *job, const struct method *method,
                      struct rdpmc_error *error);
int time_method(const struct job *job, const struct method *method, struct rdpmc_error *error);
int count_each_access(const struct job *job, struct rdpmc_error *error);

#endif
