/* Medians, the figures derived from them, and intervals. */
#include "statistics.h"

#include <math.h>

double statistics_median(double *values, uint32_t count)
{
    measure_sort(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct estimate statistics_around(double value, double *repetitions, uint32_t count)
{
    const uint32_t rank = measure_interval_rank(count);
    bool complete = !isnan(value);

    for (uint32_t i = 0; i < count; i++)
        complete &= !isnan(repetitions[i]);
    if (!rank || !complete)
        return (struct estimate){value, {rank ? NAN : value, rank ? NAN : value}};
    measure_sort(repetitions, count);
    return (struct estimate){
        value, {fmin(value, repetitions[rank - 1]), fmax(value, repetitions[count - rank])}};
}

struct repetitions {
    int64_t *const *counts;
    uint32_t count;
    double *work;
};

static double combined_median(const struct repetitions *samples, const int32_t weights[COPY_COUNTS])
{
    for (uint32_t i = 0; i < samples->count; i++) {
        samples->work[i] = 0;
        for (uint32_t copies = 0; copies < COPY_COUNTS; copies++)
            samples->work[i] += weights[copies] * (double)samples->counts[copies][i];
    }
    return statistics_median(samples->work, samples->count);
}

/* The value combines the medians, as the definitions say. The spread comes from the same
 * combination within each repetition, whose three samples share a layout. */
static struct estimate estimate(const struct repetitions *samples, const double *median, int32_t w0,
                                int32_t w1, int32_t w2)
{
    const double value = w0 * median[0] + w1 * median[1] + w2 * median[2];

    combined_median(samples, (const int32_t[]){w0, w1, w2});
    return statistics_around(value, samples->work, samples->count);
}

struct estimates statistics_estimate(int64_t *const counts[COPY_COUNTS], uint32_t count)
{
    const struct repetitions samples = {counts, count, g_new(double, count)};
    struct estimates estimates = {.has_intervals = measure_interval_rank(count) > 0};

    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++)
        estimates.median[copies] =
            combined_median(&samples, (const int32_t[]){copies == 0, copies == 1, copies == 2});
    estimates.overhead = estimate(&samples, estimates.median, 1, 0, 0);
    estimates.raw = estimate(&samples, estimates.median, 0, 1, 0);
    estimates.less_empty = estimate(&samples, estimates.median, -1, 1, 0);
    estimates.two_copies = estimate(&samples, estimates.median, 0, -1, 1);
    estimates.pollution = estimate(&samples, estimates.median, -1, 2, -1);
    g_free(samples.work);
    return estimates;
}
