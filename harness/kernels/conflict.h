/* conflict: a handful of lines that always miss, because they are one too many for their set. */
#include "kernel.h"

#define CONFLICT_ROUNDS 100
#define CONFLICT_PREPARE WARM(FOLLOW_RING)
#define CONFLICT_COPY "mov $100, %%edx\n 2:" FOLLOW_RING "dec %%edx\n jnz 2b\n"

static inline uint64_t conflict_bytes(const struct cache *l1d)
{
    return l1d->bytes + l1d->bytes / l1d->ways;
}

static inline void conflict_fill(uint8_t *base, uint64_t bytes, const struct cache *l1d)
{
    const uint64_t way_bytes = l1d->bytes / l1d->ways;

    for (uint64_t offset = 0; offset < bytes; offset += way_bytes)
        *(uint8_t **)(base + offset) = base + (offset + way_bytes) % bytes;
}

static inline struct answer conflict_answer(uint64_t bytes, const struct caches *caches)
{
    const int64_t lines = caches->l1d.ways + 1, a_round = set_cycle_misses(lines, caches);
    const int64_t misses = a_round == ANSWER_UNKNOWN ? ANSWER_UNKNOWN : CONFLICT_ROUNDS * a_round;

    (void)bytes;
    return (struct answer){.instructions = 1 + CONFLICT_ROUNDS * (3 + 3 * lines),
                           .branches = CONFLICT_ROUNDS * (lines + 1),
                           .loads = CONFLICT_ROUNDS * lines,
                           .load_misses = misses,
                           .replacements = misses};
}

#define CONFLICT_KERNEL                                                                            \
    .name = "conflict", .description = "cycles 100 times over ways + 1 lines of one set",          \
    .default_bytes = conflict_bytes, .fill = conflict_fill, .answer = conflict_answer
