/* The gate on samples, the inverse of the calibration, and the rules for refusing a figure. */
#include "timing/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define QUIET_RATIO 1.18

/* A figure is refused when its interval reaches further than both of these. */
#define LINES_MARGIN_MAX 3.0
#define LINES_SHARE_MAX 0.15
#define NS_MARGIN_MAX 1.0
#define NS_SHARE_MAX 0.25

/* Where L2 is at least twice as slow as L1, a lost line costs a good deal more than this. */
#define TICKS_PER_LINE_MIN 0.5

/* The index of the statistic that leaves no group out. */
#define ALL_GROUPS SERIES_GROUPS

bool verdict_is_quiet(struct ring_times times, uint32_t floor)
{
    const double limit = QUIET_RATIO * floor;

    return times.before <= limit && times.after <= limit;
}

bool verdict_has_enough(const struct series *series)
{
    return series->count >= VERDICT_SAMPLES_MIN && series_groups(series) >= VERDICT_GROUPS_MIN;
}

void verdict_refuse(struct timing_result *result, const char *format, ...)
{
    const size_t used = strlen(result->reason);
    char reason[sizeof result->reason];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(result->reason + used, sizeof result->reason - used, "%s%s", used ? "; " : "", reason);
}

static double pick(const struct jackknife *statistic, uint32_t group)
{
    return group == ALL_GROUPS ? statistic->all : statistic->without[group];
}

static bool rises(const struct calibration *calibration)
{
    for (uint32_t i = 1; i < calibration->knots; i++) {
        const struct calibration_knot *low = &calibration->knot[i - 1], *high = low + 1;

        for (uint32_t group = 0; group <= ALL_GROUPS; group++)
            if (!(pick(&high->delay, group) - pick(&low->delay, group) >=
                  TICKS_PER_LINE_MIN * (high->lines - low->lines)))
                return false;
    }
    return calibration->knots >= 2;
}

/* Straight between the knots. The end pieces go on, so that noise has room on both sides. */
static double lines_for(const struct calibration *calibration, const struct jackknife *delay,
                        uint32_t group)
{
    const double ticks = pick(delay, group);
    uint32_t upper = 1;

    while (upper + 1 < calibration->knots && pick(&calibration->knot[upper].delay, group) < ticks)
        upper++;

    const struct calibration_knot *high = &calibration->knot[upper], *low = high - 1;
    const double from = pick(&low->delay, group), to = pick(&high->delay, group);
    return low->lines + (high->lines - low->lines) * (ticks - from) / (to - from);
}

static struct timing_estimate around(double value, double margin)
{
    return (struct timing_estimate){value, value - margin, value + margin};
}

void verdict_lines(const struct calibration *calibration, const struct jackknife *delay,
                   struct timing_result *result)
{
    struct jackknife lines;

    if (!rises(calibration)) {
        verdict_refuse(result, "the calibration does not rise with the lines evicted: the host is "
                               "too noisy, or the CPU is emulated");
        return;
    }
    lines.all = lines_for(calibration, delay, ALL_GROUPS);
    for (uint32_t group = 0; group < SERIES_GROUPS; group++)
        lines.without[group] = lines_for(calibration, delay, group);

    const double top = calibration->knot[calibration->knots - 1].lines;
    const double margin = jackknife_margin(&lines);
    const bool is_precise = margin <= fmax(LINES_MARGIN_MAX, LINES_SHARE_MAX * lines.all);
    if (lines.all > top && (is_precise || lines.all - margin > top)) {
        result->saturated = true;
        verdict_refuse(result, "saturated: more than %.0f of the L1's %u lines are lost", top,
                       calibration->l1_lines);
    } else if (!is_precise) {
        verdict_refuse(result, "too noisy: the lines are uncertain by %.1f; try an idle CPU",
                       margin);
    } else if (lines.all < -LINES_MARGIN_MAX) {
        verdict_refuse(result, "too noisy: the call seems to lose fewer lines than no call; try an "
                               "idle CPU");
    } else {
        result->lines = around(lines.all, margin);
        result->has_lines = true;
    }
}

void verdict_ns(const struct jackknife *ticks, double ns_per_tick, struct timing_result *result)
{
    const double ns = ticks->all * ns_per_tick, margin = jackknife_margin(ticks) * ns_per_tick;

    if (ns > 0 && margin <= fmax(NS_MARGIN_MAX, NS_SHARE_MAX * ns)) {
        result->ns = around(ns, margin);
        result->has_ns = true;
    } else {
        verdict_refuse(result, "too noisy: the time is uncertain by %.0f ns", margin);
    }
}
