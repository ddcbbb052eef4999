/* Medians, the derived figures and their intervals. */
#include "runner.h"

#include "measure/statistics.h"

#include <stdlib.h>

static void median_of_odd_and_even(void)
{
    CU_ASSERT(statistics_median((double[]){9, 1, 5}, 3) == 5);
    CU_ASSERT(statistics_median((double[]){4, 1, 1000, 3}, 4) == 3.5);
    CU_ASSERT(statistics_median((double[]){-7}, 1) == -7);
}

/* The largest rank whose binomial tail is at most 2.5%, in exact integers. */
static uint32_t exact_rank(uint32_t count)
{
    uint64_t ways = 1, tail = 1;
    uint32_t rank = 0;

    for (; 40 * tail <= UINT64_C(1) << count; rank++) {
        ways = ways * (count - rank) / (rank + 1);
        tail += ways;
    }
    return rank;
}

static void ranks_follow_the_binomial(void)
{
    for (uint32_t count = 1; count <= 50; count++)
        CU_ASSERT_EQUAL(measure_interval_rank(count), exact_rank(count));
    /* By the normal approximation, n/2 - 1.96 sqrt(n)/2 = 49690. */
    CU_ASSERT(abs((int)measure_interval_rank(100000) - 49690) <= 1);
}

static void separates_overhead_pollution_and_kernel(void)
{
    enum {
        OVERHEAD = 30,
        POLLUTION = 200,
        KERNEL = 7,
        COUNT = 7
    };
    int64_t m0[COUNT], m1[COUNT], m2[COUNT];

    for (uint32_t i = 0; i < COUNT; i++) {
        m0[i] = OVERHEAD;
        m1[i] = OVERHEAD + POLLUTION + KERNEL;
        m2[i] = OVERHEAD + POLLUTION + 2 * KERNEL;
    }
    m1[2] += 100000; /* one interrupt */

    const struct estimates summary = statistics_estimate((int64_t *const[]){m0, m1, m2}, COUNT);
    CU_ASSERT(summary.overhead.value == OVERHEAD);
    CU_ASSERT(summary.pollution.value == POLLUTION);
    CU_ASSERT(summary.two_copies.value == KERNEL);
    CU_ASSERT(summary.less_empty.value == POLLUTION + KERNEL);
    CU_ASSERT(summary.raw.value == OVERHEAD + POLLUTION + KERNEL);
}

static void layout_cancels_in_paired_differences(void)
{
    int64_t m0[] = {0, 0, 0, 0, 0, 0}, m1[] = {100, 300, 200, 600, 500, 400},
            m2[] = {105, 305, 205, 605, 505, 405};
    const struct estimates summary = statistics_estimate((int64_t *const[]){m0, m1, m2}, 6);

    CU_ASSERT(summary.has_intervals);
    CU_ASSERT(summary.two_copies.interval.low == 5 && summary.two_copies.interval.high == 5);
    CU_ASSERT(summary.raw.interval.low == 100 && summary.raw.interval.high == 600);
    CU_ASSERT_FALSE(statistics_estimate((int64_t *const[]){m0, m1, m2}, 5).has_intervals);
}

static void intervals_cover_the_truth(void)
{
    enum {
        TRIALS = 1000,
        COUNT = 31,
        TRUTH = 50,
        NOISE = 1001
    };
    uint16_t seed[3] = {7, 8, 9};
    uint32_t covered = 0;

    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        int64_t m[COPY_COUNTS][COUNT];

        for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
            for (uint32_t i = 0; i < COUNT; i++)
                m[copies][i] = copies * TRUTH + nrand48(seed) % NOISE;
        }

        const struct estimate estimate =
            statistics_estimate((int64_t *const[]){m[0], m[1], m[2]}, COUNT).two_copies;
        CU_ASSERT(estimate.interval.low <= estimate.value &&
                  estimate.value <= estimate.interval.high);
        covered += estimate.interval.low <= TRUTH && TRUTH <= estimate.interval.high;
    }
    CU_ASSERT(covered >= TRIALS * 95 / 100);
}

const CU_TestInfo unit_cases[] = {
    {"the median of odd and even counts", median_of_odd_and_even},
    {"interval ranks follow the binomial distribution", ranks_follow_the_binomial},
    {"overhead, pollution and kernel come apart, despite an outlier",
     separates_overhead_pollution_and_kernel},
    {"the layout's spread cancels in paired differences", layout_cancels_in_paired_differences},
    {"95% intervals cover the truth", intervals_cover_the_truth},
    CU_TEST_INFO_NULL,
};
