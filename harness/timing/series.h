/* Noisy samples, their trimmed mean, and its uncertainty by the jackknife. */
#ifndef SERIES_H
#define SERIES_H

#include <stdint.h>

/* Samples that share a layout or a moment err together, so they are left out together. */
#define SERIES_GROUPS 16

struct series_sample {
    float value;
    uint32_t group;
};

/* Starts as all zeros. */
struct series {
    struct series_sample *samples;
    uint32_t count, capacity;
};

/* A statistic of all the samples, and of all but each group. */
struct jackknife {
    double all, without[SERIES_GROUPS];
};

/* 0 or -ENOMEM. The group is taken modulo SERIES_GROUPS. */
int series_add(struct series *series, double value, uint32_t group);
void series_free(struct series *series);

/* The number of groups that have a sample. */
uint32_t series_groups(const struct series *series);

/* The mean between the 20th and 80th percentiles; NaN of nothing. Sorts the series. A median would
 * not do, because some TSCs advance in steps of 10 ns. */
struct jackknife series_trimmed_mean(struct series *series);

/* Half the width of the statistic's 95% interval. */
double jackknife_margin(const struct jackknife *statistic);

#endif
