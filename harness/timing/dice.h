/* Cheap random numbers, to keep prefetchers and branch predictors from learning an order. */
#ifndef DICE_H
#define DICE_H

#include <stdint.h>

/* Any state will do as a seed. */
struct dice {
    uint64_t state;
};

/* From 0 to sides - 1, out of the high bits of a linear congruential generator. */
static inline uint32_t dice_roll(struct dice *dice, uint32_t sides)
{
    dice->state = dice->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(((dice->state >> 32) * sides) >> 32);
}

/* Fills `order` with 0 to count - 1 in a random order. */
static inline void dice_shuffle(struct dice *dice, uint32_t *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = dice_roll(dice, i + 1);

        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

#endif
