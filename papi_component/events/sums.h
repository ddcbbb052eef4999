/* The values of a set's events, as weighted sums of its counters. */
#ifndef RDPMC_SUMS_H
#define RDPMC_SUMS_H

#include <stdbool.h>
#include <stdint.h>

#define RDPMC_SUMS_MAX 16 /* values, and counters */

/* The value gains the counter's count, times the weight. */
struct rdpmc_term {
    uint8_t value, counter;
    int16_t weight;
};

struct rdpmc_sums {
    uint32_t count;
    struct rdpmc_term terms[RDPMC_SUMS_MAX * RDPMC_SUMS_MAX];
};

/* False if the weight is too large. */
bool rdpmc_sums_add_term(struct rdpmc_sums *sums, uint32_t value, uint32_t counter, int32_t weight);

/* Whether the values are just the counts of these counters, in order. */
bool rdpmc_sums_are_direct(const struct rdpmc_sums *sums, uint32_t counters);

/* Adds each sum to its value. */
static inline __attribute__((always_inline)) void
rdpmc_sums_add_up(const struct rdpmc_sums *sums, const long long *counts, long long *values)
{
    for (const struct rdpmc_term *term = sums->terms; term < sums->terms + sums->count; term++)
        values[term->value] += term->weight * counts[term->counter];
}

#endif
