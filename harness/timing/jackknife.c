/* The trimmed mean and the delete-a-group jackknife. */
#include "timing/jackknife.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define TRIMMED_SHARE 0.2
#define FIRST_CAPACITY 1024
#define NO_GROUP JACKKNIFE_GROUPS

/* Student's t at 97.5% for JACKKNIFE_GROUPS - 1 degrees of freedom. */
#define STUDENT_T 2.131
_Static_assert(JACKKNIFE_GROUPS == 16, "STUDENT_T is for 15 degrees of freedom");

int sample_set_add(struct sample_set *set, double value, uint32_t group)
{
    if (set->count == set->capacity) {
        const uint32_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
        struct grouped_sample *samples =
            capacity ? reallocarray(set->samples, capacity, sizeof *samples) : NULL;

        if (!samples)
            return -ENOMEM;
        set->samples = samples;
        set->capacity = capacity;
    }
    set->samples[set->count++] = (struct grouped_sample){(float)value, group % JACKKNIFE_GROUPS};
    return 0;
}

void sample_set_free(struct sample_set *set)
{
    free(set->samples);
    *set = (struct sample_set){0};
}

uint32_t sample_set_groups(const struct sample_set *set)
{
    uint32_t seen = 0;

    for (uint32_t i = 0; i < set->count; i++)
        seen |= 1U << set->samples[i].group;
    return (uint32_t)__builtin_popcount(seen);
}

static int by_value(const void *left, const void *right)
{
    const struct grouped_sample *a = left, *b = right;

    return (a->value > b->value) - (a->value < b->value);
}

/* `count` samples of the sorted set lie outside the group. */
static double trimmed_mean_without(const struct sample_set *set, uint32_t group, uint32_t count)
{
    const uint32_t trimmed = (uint32_t)(count * TRIMMED_SHARE);
    double sum = 0;

    if (count == 0)
        return NAN;
    for (uint32_t i = 0, rank = 0; rank < count - trimmed; i++)
        if (set->samples[i].group != group && rank++ >= trimmed)
            sum += set->samples[i].value;
    return sum / (count - 2 * trimmed);
}

struct jackknife sample_set_trimmed_mean(struct sample_set *set)
{
    uint32_t sizes[JACKKNIFE_GROUPS] = {0};
    struct jackknife mean;

    if (set->count > 0)
        qsort(set->samples, set->count, sizeof *set->samples, by_value);
    for (uint32_t i = 0; i < set->count; i++)
        sizes[set->samples[i].group]++;
    mean.all = trimmed_mean_without(set, NO_GROUP, set->count);
    for (uint32_t group = 0; group < JACKKNIFE_GROUPS; group++)
        mean.without[group] = trimmed_mean_without(set, group, set->count - sizes[group]);
    return mean;
}

double jackknife_margin(const struct jackknife *statistic)
{
    double centre = 0, squares = 0;

    for (uint32_t group = 0; group < JACKKNIFE_GROUPS; group++)
        centre += statistic->without[group] / JACKKNIFE_GROUPS;
    for (uint32_t group = 0; group < JACKKNIFE_GROUPS; group++)
        squares += (statistic->without[group] - centre) * (statistic->without[group] - centre);
    return STUDENT_T * sqrt(squares * (JACKKNIFE_GROUPS - 1) / JACKKNIFE_GROUPS);
}
