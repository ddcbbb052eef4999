/* Histograms of latencies or counts, and how well a threshold tells two of them apart. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_BINS 256

/* Bin i holds the values from i * bin_width. The last bin takes all beyond. */
struct histogram {
    uint32_t bin_width;
    uint64_t bins[HISTOGRAM_BINS];
};

void histogram_add(struct histogram *histogram, uint64_t value);

/* The number of values in this bin and those above. */
uint64_t histogram_count_from(const struct histogram *histogram, uint32_t bin);

/* The first bin that, with those below, holds at least half the values. */
uint32_t histogram_median_bin(const struct histogram *histogram);

/* The error rate of the best threshold, from 0 to 0.5, with both kinds taken as equally likely.
 * `threshold_bin`, which may be NULL, gets the first bin that counts as slow. Histograms that are
 * empty or differ in bin width cannot be told apart, and give 0.5. */
double histogram_confusion(const struct histogram *fast, const struct histogram *slow,
                           uint32_t *threshold_bin);

#endif
