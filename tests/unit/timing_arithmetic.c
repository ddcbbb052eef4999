/* The arithmetic of harness/timing on made-up data, with answers worked out beside each case. */
#include <math.h>
#include <string.h>

#include "runner.h"
#include "timing/calibration.h"
#include "timing/histogram.h"
#include "timing/jackknife.h"

#define ASSERT_NEAR(actual, expected) CU_ASSERT_DOUBLE_EQUAL(actual, expected, 1e-6)

/* From a table of Student's t: 97.5%, 15 degrees of freedom. */
#define T_15 2.131

/* Replicates that lie `step` above and below in turn have a jackknife variance of 15 step^2. */
static struct jackknife with_margin(double value, double margin)
{
    const double step = margin / T_15 / sqrt(15);
    struct jackknife statistic = {.all = value};

    for (uint32_t group = 0; group < JACKKNIFE_GROUPS; group++)
        statistic.without[group] = value + (group % 2 ? step : -step);
    return statistic;
}

/* An L1 of 512 lines whose delay is 8 ticks a line, less 40. */
static struct calibration straight_calibration(void)
{
    static const double lines[] = {0, 16, 32, 64, 128, 256, 448};
    struct calibration calibration = {.l1_lines = 512, .knots = sizeof lines / sizeof *lines};

    for (uint32_t i = 0; i < calibration.knots; i++)
        calibration.knot[i] =
            (struct calibration_knot){lines[i], with_margin(8 * lines[i] - 40, 0)};
    return calibration;
}

static struct timing_result judge(const struct calibration *calibration, double ticks,
                                  double margin)
{
    const struct jackknife delay = with_margin(ticks, margin);
    struct timing_result result = {0};

    calibration_to_lines(calibration, &delay, &result);
    return result;
}

static bool is_refused(struct timing_result result, const char *words)
{
    return !result.has_lines && !result.saturated && strstr(result.reason, words);
}

static void trimmed_mean_ignores_the_outer_fifths(void)
{
    static const double values[] = {1e9, 4, -1e9, 1, 6, 5000, 2, 3, -70, 14};
    struct sample_set set = {0};

    for (uint32_t i = 0; i < 10; i++)
        CU_ASSERT_EQUAL(sample_set_add(&set, values[i], i), 0);

    const struct jackknife mean = sample_set_trimmed_mean(&set);
    ASSERT_NEAR(mean.all, (1 + 2 + 3 + 4 + 6 + 14) / 6.0);
    /* Nine are left without 1e9, and one goes from each end. Group 15 is empty. */
    ASSERT_NEAR(mean.without[0], (-70 + 1 + 2 + 3 + 4 + 6 + 14) / 7.0);
    ASSERT_NEAR(mean.without[15], mean.all);
    sample_set_free(&set);
}

static void trimmed_mean_sees_between_clock_steps(void)
{
    struct sample_set set = {0};

    /* 60% at 0 and 40% at 24: the median is 0, and a third of the middle 60% is at 24. */
    for (uint32_t i = 0; i < 5000; i++)
        CU_ASSERT_EQUAL_FATAL(sample_set_add(&set, i % 5 < 3 ? 0 : 24, i), 0);
    ASSERT_NEAR(sample_set_trimmed_mean(&set).all, 8);
    sample_set_free(&set);
}

static void no_samples_have_no_mean(void)
{
    struct sample_set set = {0};

    CU_ASSERT(isnan(sample_set_trimmed_mean(&set).all));
    CU_ASSERT_FALSE(timing_has_enough(&set));
}

static void jackknife_of_a_mean_is_students_interval(void)
{
    struct jackknife mean = {.all = 8.5};

    /* The numbers 1 to 16 sum to 136, and their sample variance is 16 * 17 / 12. */
    for (uint32_t group = 0; group < JACKKNIFE_GROUPS; group++)
        mean.without[group] = (136.0 - (group + 1)) / 15;
    ASSERT_NEAR(jackknife_margin(&mean), T_15 * sqrt(16 * 17 / 12.0 / 16));
}

static void enough_samples_must_span_enough_groups(void)
{
    struct sample_set spread = {0}, bunched = {0};

    for (uint32_t i = 0; i < TIMING_SAMPLES_MIN; i++) {
        CU_ASSERT_FALSE(timing_has_enough(&spread));
        sample_set_add(&spread, 1, i % TIMING_GROUPS_MIN);
        sample_set_add(&bunched, 1, i % (TIMING_GROUPS_MIN - 1));
    }
    CU_ASSERT(timing_has_enough(&spread));
    CU_ASSERT_FALSE(timing_has_enough(&bunched));
    sample_set_free(&spread);
    sample_set_free(&bunched);
}

static void gate_looks_before_and_after_but_not_at_the_damage(void)
{
    CU_ASSERT(timing_is_quiet((struct ring_times){1179, 900000, 1179}, 1000));
    CU_ASSERT_FALSE(timing_is_quiet((struct ring_times){1181, 1000, 1000}, 1000));
    CU_ASSERT_FALSE(timing_is_quiet((struct ring_times){1000, 1000, 1181}, 1000));
}

static void calibration_is_inverted_with_its_interval(void)
{
    const struct calibration calibration = straight_calibration();
    const struct timing_result result = judge(&calibration, 8 * 37 - 40, 8 * 1.5);

    CU_ASSERT(result.has_lines && !result.saturated);
    CU_ASSERT_STRING_EQUAL(result.reason, "");
    ASSERT_NEAR(result.lines.value, 37);
    ASSERT_NEAR(result.lines.low, 35.5);
    ASSERT_NEAR(result.lines.high, 38.5);
}

static void noise_below_zero_is_not_clipped(void)
{
    const struct calibration calibration = straight_calibration();
    const struct timing_result result = judge(&calibration, -44, 8);

    CU_ASSERT(result.has_lines);
    ASSERT_NEAR(result.lines.value, -0.5);
    CU_ASSERT(is_refused(judge(&calibration, -40 - 8 * 5, 0), "fewer lines than no call"));
}

static void the_calibrations_noise_counts_and_shared_drift_cancels(void)
{
    struct calibration calibration = straight_calibration();

    for (uint32_t i = 0; i < calibration.knots; i++)
        calibration.knot[i].delay = with_margin(calibration.knot[i].delay.all, 8);
    ASSERT_NEAR(judge(&calibration, 8 * 10 - 40, 0).lines.high, 11);
    ASSERT_NEAR(judge(&calibration, 8 * 10 - 40, 8).lines.high, 10);
}

static void a_bend_widens_the_interval(void)
{
    struct calibration calibration = straight_calibration();

    /* The knot of 128 lines now lies where its neighbours put 140. */
    calibration.knot[4].delay = with_margin(8 * 140 - 40, 0);

    /* Half way in ticks from the knot of 64. That one's own misfit is 64 - 32 - 96 * 32 / 108. */
    const struct timing_result result = judge(&calibration, 8 * 102 - 40, 0);
    CU_ASSERT(result.has_lines);
    ASSERT_NEAR(result.lines.value, 96);
    ASSERT_NEAR(result.lines.high, 96 + 12 / 2.0);
}

static void wide_intervals_are_refused(void)
{
    const struct calibration calibration = straight_calibration();

    CU_ASSERT(judge(&calibration, -40, 8 * 1.9).has_lines);
    CU_ASSERT(is_refused(judge(&calibration, -40, 8 * 2.1), "too noisy"));
    CU_ASSERT(judge(&calibration, 8 * 100 - 40, 8 * 14).has_lines);
    CU_ASSERT(is_refused(judge(&calibration, 8 * 100 - 40, 8 * 16), "too noisy"));
    CU_ASSERT(is_refused(judge(&calibration, NAN, 0), "too noisy"));
}

static void beyond_the_last_knot_is_saturated(void)
{
    const struct calibration calibration = straight_calibration();
    const struct timing_result result = judge(&calibration, 8 * 449 - 40, 8);

    CU_ASSERT(result.saturated && !result.has_lines);
    CU_ASSERT_PTR_NOT_NULL(strstr(result.reason, "448 of the L1's 512"));
    CU_ASSERT(judge(&calibration, 8 * 447 - 40, 8).has_lines);
    /* 460 +- 200 may be either, but 2000 +- 1000 is beyond doubt. */
    CU_ASSERT(is_refused(judge(&calibration, 8 * 460 - 40, 8 * 200), "too noisy"));
    CU_ASSERT(judge(&calibration, 8 * 2000 - 40, 8 * 1000).saturated);
}

static void a_calibration_that_does_not_rise_is_refused(void)
{
    struct calibration flat = straight_calibration(), dipping = flat;

    for (uint32_t i = 0; i < flat.knots; i++)
        flat.knot[i].delay = with_margin(flat.knot[i].lines / 100, 0);
    CU_ASSERT(is_refused(judge(&flat, 1000, 0), "does not rise"));
    dipping.knot[2].delay.without[7] = 0;
    CU_ASSERT(is_refused(judge(&dipping, 1000, 0), "does not rise"));
}

static void ticks_become_nanoseconds_or_a_second_reason(void)
{
    const struct jackknife steady = with_margin(1000, 100), unsteady = with_margin(1000, 300);
    struct timing_result kept = {0}, refused = {.reason = "first"};

    calibration_to_ns(&steady, 0.4, &kept);
    CU_ASSERT(kept.has_ns);
    ASSERT_NEAR(kept.ns.value, 400);
    ASSERT_NEAR(kept.ns.low, 360);
    ASSERT_NEAR(kept.ns.high, 440);
    calibration_to_ns(&unsteady, 0.4, &refused);
    CU_ASSERT_FALSE(refused.has_ns);
    CU_ASSERT_STRING_EQUAL(refused.reason, "first; too noisy: the time is uncertain by 120 ns");
}

static void the_last_bin_takes_all_beyond(void)
{
    struct histogram histogram = {.bin_width = 4};

    histogram_add(&histogram, 3);
    histogram_add(&histogram, 4);
    histogram_add(&histogram, 4 * HISTOGRAM_BINS);
    histogram_add(&histogram, UINT64_MAX);
    CU_ASSERT(histogram.bins[0] == 1 && histogram.bins[1] == 1);
    CU_ASSERT_EQUAL(histogram.bins[HISTOGRAM_BINS - 1], 2);
    CU_ASSERT_EQUAL(histogram_count_from(&histogram, 1), 3);
}

static void the_median_bin_holds_the_middle_value(void)
{
    const struct histogram low = {1, {[3] = 2, [9] = 1}}, high = {1, {[3] = 1, [255] = 2}};

    CU_ASSERT_EQUAL(histogram_median_bin(&low), 3);
    CU_ASSERT_EQUAL(histogram_median_bin(&high), 255);
}

static void confusion_weighs_both_kinds_equally(void)
{
    const struct histogram fast = {1, {[0] = 900, [1] = 100}}, slow = {1, {[0] = 2, [1] = 8}};
    uint32_t threshold;

    ASSERT_NEAR(histogram_confusion(&fast, &slow, &threshold), (0.1 + 0.2) / 2);
    CU_ASSERT_EQUAL(threshold, 1);
}

static void the_threshold_lies_in_the_middle_of_a_gap(void)
{
    const struct histogram fast = {2, {[10] = 5}}, slow = {2, {[31] = 7}};
    uint32_t threshold;

    ASSERT_NEAR(histogram_confusion(&fast, &slow, &threshold), 0);
    CU_ASSERT_EQUAL(threshold, (11 + 31) / 2);
}

static void what_cannot_be_told_apart_is_a_coin_toss(void)
{
    const struct histogram low = {2, {[10] = 5}}, high = {2, {[31] = 7}}, empty = {2, {0}};
    const struct histogram other_width = {3, {[31] = 7}};

    ASSERT_NEAR(histogram_confusion(&low, &low, NULL), 0.5);
    ASSERT_NEAR(histogram_confusion(&high, &low, NULL), 0.5);
    ASSERT_NEAR(histogram_confusion(&low, &empty, NULL), 0.5);
    ASSERT_NEAR(histogram_confusion(&low, &other_width, NULL), 0.5);
}

const CU_TestInfo unit_cases[] = {
    {"trimmed mean ignores the outer fifths", trimmed_mean_ignores_the_outer_fifths},
    {"trimmed mean sees between clock steps", trimmed_mean_sees_between_clock_steps},
    {"no samples have no mean", no_samples_have_no_mean},
    {"jackknife of a mean is Student's interval", jackknife_of_a_mean_is_students_interval},
    {"enough samples must span enough groups", enough_samples_must_span_enough_groups},
    {"gate looks before and after but not at the damage",
     gate_looks_before_and_after_but_not_at_the_damage},
    {"calibration is inverted with its interval", calibration_is_inverted_with_its_interval},
    {"noise below zero is not clipped", noise_below_zero_is_not_clipped},
    {"the calibration's noise counts and shared drift cancels",
     the_calibrations_noise_counts_and_shared_drift_cancels},
    {"a bend widens the interval", a_bend_widens_the_interval},
    {"wide intervals are refused", wide_intervals_are_refused},
    {"beyond the last knot is saturated", beyond_the_last_knot_is_saturated},
    {"a calibration that does not rise is refused", a_calibration_that_does_not_rise_is_refused},
    {"ticks become nanoseconds or a second reason", ticks_become_nanoseconds_or_a_second_reason},
    {"the last bin takes all beyond", the_last_bin_takes_all_beyond},
    {"the median bin holds the middle value", the_median_bin_holds_the_middle_value},
    {"confusion weighs both kinds equally", confusion_weighs_both_kinds_equally},
    {"the threshold lies in the middle of a gap", the_threshold_lies_in_the_middle_of_a_gap},
    {"what cannot be told apart is a coin toss", what_cannot_be_told_apart_is_a_coin_toss},
    CU_TEST_INFO_NULL,
};
