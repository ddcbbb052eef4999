/* From the samples of 0, 1 and 2 copies to medians, the figures derived from them, and intervals.
 */
#ifndef STATISTICS_H
#define STATISTICS_H

#include "job/job.h"
#include "result/schema.h"

struct estimate {
    double value;
    struct interval interval;
};

struct estimates {
    double median[COPY_COUNTS];
    struct estimate overhead;   /* m0 */
    struct estimate raw;        /* m1 */
    struct estimate less_empty; /* m1 - m0 */
    struct estimate two_copies; /* m2 - m1 */
    struct estimate pollution;  /* m1 - m0 - two_copies */
    bool has_intervals;
};

/* Sorts the values. */
double statistics_median(double *values, uint32_t count);

/* `value`, with the interval that its repetitions give: blank if one is NAN. It sorts them. */
struct estimate statistics_around(double value, double *repetitions, uint32_t count);

/* counts[c][i] is repetition i with c copies; count is at least 1. */
struct estimates statistics_estimate(int64_t *const counts[COPY_COUNTS], uint32_t count);

#endif
