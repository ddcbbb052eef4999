/* Noisy samples, their trimmed mean, and its uncertainty by the jackknife. */
#ifndef JACKKNIFE_H
#define JACKKNIFE_H

#include <stdint.h>

/* Samples that share a layout or a moment err together, so they are left out together. */
#define JACKKNIFE_GROUPS 16

struct grouped_sample {
    float value;
    uint32_t group;
};

/* Starts as all zeros. */
struct sample_set {
    struct grouped_sample *samples;
    uint32_t count, capacity;
};

/* A statistic of all the samples, and of all but each group. */
struct jackknife {
    double all, without[JACKKNIFE_GROUPS];
};

/* 0 or -ENOMEM. The group is taken modulo JACKKNIFE_GROUPS. */
int sample_set_add(struct sample_set *set, double value, uint32_t group);
void sample_set_free(struct sample_set *set);

/* The number of groups that have a sample. */
uint32_t sample_set_groups(const struct sample_set *set);

/* The mean between the 20th and 80th percentiles; NaN of nothing. Sorts the set. A median would
 * not do, because some TSCs advance in steps of 10 ns. */
struct jackknife sample_set_trimmed_mean(struct sample_set *set);

/* Half the width of the statistic's 95% interval. */
double jackknife_margin(const struct jackknife *statistic);

#endif
