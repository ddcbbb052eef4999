/* The trimmed mean and the delete-a-group jackknife. */
#include "timing/series.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define TRIMMED_SHARE 0.2
#define FIRST_CAPACITY 1024
#define NO_GROUP SERIES_GROUPS

/* Student's t at 97.5% for SERIES_GROUPS - 1 degrees of freedom. */
#define STUDENT_T 2.131
_Static_assert(SERIES_GROUPS == 16, "STUDENT_T is for 15 degrees of freedom");

int series_add(struct series *series, double value, uint32_t group)
{
    if (series->count == series->capacity) {
        const uint32_t capacity = series->capacity ? 2 * series->capacity : FIRST_CAPACITY;
        struct series_sample *samples =
            capacity ? reallocarray(series->samples, capacity, sizeof *samples) : NULL;

        if (!samples)
            return -ENOMEM;
        series->samples = samples;
        series->capacity = capacity;
    }
    series->samples[series->count++] = (struct series_sample){(float)value, group % SERIES_GROUPS};
    return 0;
}

void series_free(struct series *series)
{
    free(series->samples);
    *series = (struct series){0};
}

uint32_t series_groups(const struct series *series)
{
    uint32_t seen = 0;

    for (uint32_t i = 0; i < series->count; i++)
        seen |= 1U << series->samples[i].group;
    return (uint32_t)__builtin_popcount(seen);
}

static int by_value(const void *left, const void *right)
{
    const struct series_sample *a = left, *b = right;

    return (a->value > b->value) - (a->value < b->value);
}

/* `count` samples of the sorted series lie outside the group. */
static double trimmed_mean_without(const struct series *series, uint32_t group, uint32_t count)
{
    const uint32_t trimmed = (uint32_t)(count * TRIMMED_SHARE);
    double sum = 0;

    if (count == 0)
        return NAN;
    for (uint32_t i = 0, rank = 0; rank < count - trimmed; i++)
        if (series->samples[i].group != group && rank++ >= trimmed)
            sum += series->samples[i].value;
    return sum / (count - 2 * trimmed);
}

struct jackknife series_trimmed_mean(struct series *series)
{
    uint32_t sizes[SERIES_GROUPS] = {0};
    struct jackknife mean;

    if (series->count > 0)
        qsort(series->samples, series->count, sizeof *series->samples, by_value);
    for (uint32_t i = 0; i < series->count; i++)
        sizes[series->samples[i].group]++;
    mean.all = trimmed_mean_without(series, NO_GROUP, series->count);
    for (uint32_t group = 0; group < SERIES_GROUPS; group++)
        mean.without[group] = trimmed_mean_without(series, group, series->count - sizes[group]);
    return mean;
}

double jackknife_margin(const struct jackknife *statistic)
{
    double centre = 0, squares = 0;

    for (uint32_t group = 0; group < SERIES_GROUPS; group++)
        centre += statistic->without[group] / SERIES_GROUPS;
    for (uint32_t group = 0; group < SERIES_GROUPS; group++)
        squares += (statistic->without[group] - centre) * (statistic->without[group] - centre);
    return STUDENT_T * sqrt(squares * (SERIES_GROUPS - 1) / SERIES_GROUPS);
}
