/* The statistics of papi_rdpmc_measure and of count. libpapi does not link libm. */
#include "estimate.h"

#include <emmintrin.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>

#define TAIL_PROBABILITY 0.025
#define STANDARD_ERRORS 2
/* After a large task the return misses, where the empty call's hits. A snippet's has two lines. */
#define RETURN_LINES 2
/* An interrupt strikes fewer than one run in this many. */
#define RARE 12

/* How far a run may lie from the usual count: so many events, and a share of that count. */
struct allowance {
    double events, share;
};

static const struct allowance for_exact = {64, 0.01};   /* a read that starts again; page faults */
static const struct allowance for_layout = {128, 0.25}; /* stack lines in sets that are full */
static const struct allowance for_interrupt = {1024, 0.25}; /* a whole L1 is evicted */

static bool is_exact(const struct rdpmc_event *event, const struct rdpmc_core *core)
{
    static const enum rdpmc_alias retired[] = {RDPMC_INSTRUCTIONS, RDPMC_BRANCHES, RDPMC_LOADS,
                                               RDPMC_STORES};
    bool exact =
        event->kind == RDPMC_EVENT_GENERIC && (event->config == PERF_COUNT_HW_INSTRUCTIONS ||
                                               event->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS);

    for (size_t i = 0; event->kind == RDPMC_EVENT_RAW && i < sizeof retired / sizeof *retired; i++)
        exact |= event->config == core->aliases[retired[i]].config &&
                 !core->aliases[retired[i]].stand_in;
    return exact && event->domain <= RDPMC_DOMAIN_USER;
}

static double reach(struct allowance allowance, double usual)
{
    return allowance.events + allowance.share * __builtin_fabs(usual);
}

static bool exceeds(double other, double usual, struct allowance allowance)
{
    return __builtin_fabs(other - usual) > reach(allowance, usual);
}

bool measure_differs(double other, double usual)
{
    return exceeds(other, usual, for_interrupt);
}

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;

    return (left > right) - (left < right);
}

void measure_sort(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

/* The number of samples below the true median is binomial. Its terms are taken relative to the
 * middle one, since 2 to the power of -count would underflow. */
uint32_t measure_interval_rank(uint32_t count)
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

/* Of an even number it is the lower of the middle two, so that some run had that count. */
static struct measure_estimate median(const struct measure_series *series, enum measure_run run)
{
    const uint32_t count = series->count, rank = measure_interval_rank(count);
    struct measure_estimate estimate = {NAN, {NAN, NAN}};
    double *values = series->work;

    for (uint32_t i = 0; i < count; i++) {
        values[i] = series->runs[i][run];
        if (isnan(values[i]))
            return estimate;
    }
    measure_sort(values, count);
    estimate.value = values[(count - 1) / 2];
    if (rank)
        estimate.interval = (papi_rdpmc_interval_t){values[rank - 1], values[count - rank]};
    return estimate;
}

void measure_settle(struct measure_series *series, const struct measure_sample *samples,
                    uint32_t slot, const struct rdpmc_event *event, const struct rdpmc_core *core)
{
    for (uint32_t i = 0; i < series->count; i++) {
        for (enum measure_run run = 0; run < MEASURE_RUNS; run++) {
            const int64_t count = samples[i].counts[run][slot];

            series->runs[i][run] = count < 0 && count >= -RETURN_LINES ? 0 : (double)count;
        }
    }

    const double first = median(series, MEASURE_FIRST).value;
    const double usual[MEASURE_RUNS] = {first, first, median(series, MEASURE_STEADY).value};
    uint32_t beyond_layout = 0;

    series->is_exact = is_exact(event, core);
    series->varies = false;
    for (uint32_t i = 0; i < series->count; i++) {
        for (enum measure_run run = 0; run < MEASURE_RUNS; run++) {
            const double count = series->runs[i][run];

            series->varies |=
                exceeds(count, usual[run], series->is_exact ? for_exact : for_interrupt);
            beyond_layout += run != MEASURE_LEAD_IN && exceeds(count, usual[run], for_layout);
        }
    }
    series->varies |= beyond_layout > 1 && RARE * beyond_layout > 2 * series->count;
    for (uint32_t i = 0; !series->is_exact && i < series->count; i++) {
        double *runs = series->runs[i];

        if (!series->varies || !exceeds(runs[MEASURE_LEAD_IN], first, for_layout))
            runs[MEASURE_LEAD_IN] =
                exceeds(runs[MEASURE_FIRST], first, for_layout) ? first : runs[MEASURE_FIRST];
    }
}

struct measure_figures measure_figures_of(const struct measure_series *series)
{
    struct measure_figures figures = {median(series, MEASURE_FIRST), median(series, MEASURE_STEADY),
                                      .max = NAN};
    const double runs = (double)MEASURE_RUNS * series->count;
    double sum = 0, squares = 0;

    /* A repetition's runs share a layout, and so deviate together. */
    for (uint32_t i = 0; i < series->count; i++) {
        double deviation = -2 * figures.first.value - figures.steady.value;

        for (enum measure_run run = 0; run < MEASURE_RUNS; run++) {
            const double count = series->runs[i][run];

            sum += count;
            deviation += count;
            figures.max = count > figures.max || isnan(figures.max) ? count : figures.max;
        }
        squares += deviation * deviation;
    }

    const double mean = sum / runs;
    const double margin = isnan(figures.first.interval.low)
                              ? NAN
                              : STANDARD_ERRORS * _mm_sqrt_pd(_mm_set1_pd(squares))[0] / runs;
    /* A slow call of an exact event is no noise. It did happen, though there may be more. */
    const double noise = series->is_exact && margin > reach(for_exact, figures.first.value)
                             ? reach(for_exact, figures.first.value)
                             : margin;
    figures.mean = (struct measure_estimate){mean, {mean - noise, mean + margin}};
    return figures;
}

static void refuse_negative(struct measure_estimate *estimate)
{
    if (estimate->value < 0 && !(estimate->interval.high >= 0))
        *estimate = (struct measure_estimate){NAN, {NAN, NAN}};
    estimate->value = estimate->value < 0 ? 0 : estimate->value;
    estimate->interval.low = estimate->interval.low < 0 ? 0 : estimate->interval.low;
}

void measure_refuse_negative(struct measure_figures *figures)
{
    refuse_negative(&figures->first);
    refuse_negative(&figures->steady);
    refuse_negative(&figures->mean);
    figures->max = figures->max < 0 ? NAN : figures->max;
}
