/* JOB_SAMPLE: the samples of one method on each kernel. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "methods/method.h"

int sample_kernels(const struct job *job, const struct method *method, struct rdpmc_error *error);

#endif
