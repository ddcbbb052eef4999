/* Filling histograms, and the best threshold between two. */
#include "timing/histogram.h"

void histogram_add(struct histogram *histogram, uint64_t value)
{
    const uint64_t bin = value / histogram->bin_width;

    histogram->bins[bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1]++;
}

uint64_t histogram_count_from(const struct histogram *histogram, uint32_t bin)
{
    uint64_t count = 0;

    for (; bin < HISTOGRAM_BINS; bin++)
        count += histogram->bins[bin];
    return count;
}

uint32_t histogram_median_bin(const struct histogram *histogram)
{
    const uint64_t total = histogram_count_from(histogram, 0);
    uint32_t bin = 0;

    for (uint64_t seen = histogram->bins[0]; 2 * seen < total;)
        seen += histogram->bins[++bin];
    return bin;
}

double histogram_confusion(const struct histogram *fast, const struct histogram *slow,
                           uint32_t *threshold_bin)
{
    const uint64_t fast_total = histogram_count_from(fast, 0);
    const uint64_t slow_total = histogram_count_from(slow, 0);
    uint64_t fast_above = fast_total, slow_below = 0;
    uint32_t first = 0, last = 0;
    double best = 0.5;

    if (threshold_bin)
        *threshold_bin = 0;
    if (fast_total == 0 || slow_total == 0 || fast->bin_width != slow->bin_width)
        return best;
    for (uint32_t bin = 1; bin < HISTOGRAM_BINS; bin++) {
        fast_above -= fast->bins[bin - 1];
        slow_below += slow->bins[bin - 1];

        const double error =
            ((double)fast_above / (double)fast_total + (double)slow_below / (double)slow_total) / 2;
        if (error < best) {
            best = error;
            first = last = bin;
        } else if (error == best && first != 0 && last == bin - 1) {
            last = bin;
        }
    }
    /* The middle of an empty gap leaves the most room for values not yet seen. */
    if (threshold_bin)
        *threshold_bin = (first + last) / 2;
    return best;
}
