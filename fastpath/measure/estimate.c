/* The difference of two medians and its interval. libpapi does not link libm. */
#include "estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TAIL_PROBABILITY 0.025

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;

    return (left > right) - (left < right);
}

static double median(const double *values, uint32_t count, double *work)
{
    qsort(memcpy(work, values, count * sizeof *work), count, sizeof *work, ascending);
    return (work[(count - 1) / 2] + work[count / 2]) / 2;
}

/* The interval runs from the value of this rank to the same rank from the top; 0 if there is none.
 * The number of samples below the true median is binomial. Its terms are taken relative to the
 * middle one, since 2 to the power of -count would underflow. */
static uint32_t interval_rank(uint32_t count)
{
    const uint32_t middle = count / 2;
    double term = 1, tail = 1;
    uint32_t rank = middle;

    for (uint32_t below = middle; below > 0; below--) {
        term *= (double)below / (count - below + 1);
        tail += term;
    }

    const double total = 2 * tail - (count % 2 == 0);
    for (term = 1, tail -= term; rank > 0 && tail > TAIL_PROBABILITY * total; rank--) {
        term *= (double)rank / (count - rank + 1);
        tail -= term;
    }
    return rank;
}

double measure_estimate(const double *more, const double *fewer, uint32_t count, double *work,
                        papi_rdpmc_interval_t *interval)
{
    const double value = median(more, count, work) - median(fewer, count, work);
    const uint32_t rank = interval_rank(count);

    *interval = (papi_rdpmc_interval_t){NAN, NAN};
    if (!rank)
        return value;

    /* A repetition's windows share a layout, so the spread is that of their own differences. */
    for (uint32_t i = 0; i < count; i++)
        work[i] = more[i] - fewer[i];
    qsort(work, count, sizeof *work, ascending);
    interval->low = work[rank - 1] < value ? work[rank - 1] : value;
    interval->high = work[count - rank] > value ? work[count - rank] : value;
    return value;
}
