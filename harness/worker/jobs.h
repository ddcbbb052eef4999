/* The jobs of a worker that have a file of their own. */
#ifndef JOBS_H
#define JOBS_H

#include "methods/method.h"

int place_events(const struct job *job, struct rdpmc_error *error);
int sample_kernels(const struct job *job, const struct method *method, struct rdpmc_error *error);
int count_each_access(const struct job *job, struct rdpmc_error *error);

#endif
