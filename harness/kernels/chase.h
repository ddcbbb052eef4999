/* chase: dependent loads in an order that prefetchers cannot follow. */
#include "kernel.h"

#include <stdlib.h>

#define CHASE_PREPARE FOLLOW_RING FOLLOW_RING
#define CHASE_COPY FOLLOW_RING

static inline uint64_t chase_bytes(const struct cache *l1d)
{
    return 4 * l1d->bytes;
}

/* Each line joins the ring after a random earlier one, which makes every cycle equally likely. */
static inline void chase_fill(uint8_t *base, uint64_t bytes, const struct cache *l1d)
{
    uint16_t seed[3] = {1, 2, 3};

    (void)l1d;
    *(uint8_t **)base = base;
    for (int64_t line = 1; line < lines_in(bytes); line++) {
        uint8_t **earlier = (uint8_t **)(base + nrand48(seed) % line * LINE_BYTES);

        *(uint8_t **)(base + line * LINE_BYTES) = *earlier;
        *earlier = base + line * LINE_BYTES;
    }
}

static inline struct answer chase_answer(uint64_t bytes, const struct caches *caches)
{
    const int64_t lines = lines_in(bytes), misses = cycle_misses(lines, caches);

    return (struct answer){.instructions = 1 + 3 * lines,
                           .branches = lines,
                           .loads = lines,
                           .load_misses = misses,
                           .replacements = misses};
}

#define CHASE_KERNEL                                                                               \
    .name = "chase", .description = "follows a shuffled ring of pointers once round",              \
    .sized = true, .default_bytes = chase_bytes, .fill = chase_fill, .answer = chase_answer
