/* Repeatable random numbers for property tests: SplitMix64. */
#ifndef SEEDED_H
#define SEEDED_H

#include <stdint.h>

static inline uint64_t seeded_next(uint64_t *seed)
{
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

static inline uint64_t seeded_below(uint64_t *seed, uint64_t limit)
{
    return seeded_next(seed) % limit;
}

#endif
