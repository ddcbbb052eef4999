/* empty: nothing between the reads. */
#include "kernel.h"

#define EMPTY_PREPARE ""
#define EMPTY_COPY ""

static inline uint64_t empty_bytes(const struct cache *l1d)
{
    (void)l1d;
    return 0;
}

static inline struct answer empty_answer(uint64_t bytes, const struct caches *caches)
{
    (void)bytes;
    (void)caches;
    return (struct answer){.instructions = 0};
}

#define EMPTY_KERNEL                                                                               \
    .name = "empty", .description = "nothing", .default_bytes = empty_bytes, .answer = empty_answer
