/* The values of a set's events, as weighted sums of its counters. */
#include "sums.h"

/* A value has one term for each counter, so there is always room. */
bool rdpmc_sums_add_term(struct rdpmc_sums *sums, uint32_t value, uint32_t counter, int32_t weight)
{
    struct rdpmc_term *term = sums->terms, *const end = term + sums->count;

    while (term < end && (term->value != value || term->counter != counter))
        term++;

    const int64_t total = (int64_t)weight + (term < end ? term->weight : 0);
    if (total != (int16_t)total)
        return false;
    *term = (struct rdpmc_term){(uint8_t)value, (uint8_t)counter, (int16_t)total};
    sums->count += term == end;
    return true;
}

bool rdpmc_sums_are_direct(const struct rdpmc_sums *sums, uint32_t counters)
{
    for (uint32_t i = 0; i < sums->count; i++) {
        const struct rdpmc_term *term = &sums->terms[i];

        if (term->value != i || term->counter != i || term->weight != 1)
            return false;
    }
    return sums->count == counters;
}
