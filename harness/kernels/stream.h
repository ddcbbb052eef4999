/* stream: a loop so long that an API's own cost should vanish in it. */
#include "kernel.h"

#define STREAM_PREPARE LOAD_EACH_LINE
#define STREAM_COPY "pxor %%xmm15, %%xmm15\n" WALK("addsd (%%rax), %%xmm15", 8)

static inline uint64_t stream_bytes(const struct cache *l1d)
{
    (void)l1d;
    return 1000000 * sizeof(double);
}

static inline void stream_fill(uint8_t *base, uint64_t bytes, const struct cache *l1d)
{
    (void)l1d;
    for (uint64_t i = 0; i * sizeof(double) < bytes; i++)
        ((double *)base)[i] = (double)(int64_t)i;
}

static inline struct answer stream_answer(uint64_t bytes, const struct caches *caches)
{
    const int64_t elements = (int64_t)((bytes + sizeof(double) - 1) / sizeof(double));
    const int64_t misses = cycle_misses(lines_in(bytes), caches);

    return (struct answer){.instructions = 3 + 4 * elements,
                           .branches = elements,
                           .loads = elements,
                           .load_misses = misses,
                           .replacements = misses};
}

#define STREAM_KERNEL                                                                              \
    .name = "stream", .description = "sums an array of doubles", .sized = true,                    \
    .default_bytes = stream_bytes, .fill = stream_fill, .answer = stream_answer
