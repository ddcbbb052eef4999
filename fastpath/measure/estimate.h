/* The difference of two medians, with a 95% interval that assumes no distribution. */
#ifndef MEASURE_ESTIMATE_H
#define MEASURE_ESTIMATE_H

#include "papi_component/papi_rdpmc.h"

/* `more[i]` and `fewer[i]` belong to one repetition, and `work` has room for `count` values. With
 * fewer than six repetitions the interval is NAN. */
double measure_estimate(const double *more, const double *fewer, uint32_t count, double *work,
                        papi_rdpmc_interval_t *interval);

#endif
