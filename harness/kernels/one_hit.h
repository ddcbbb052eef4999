/* one-hit: a single load of a warm line. */
#include "kernel.h"

#define ONE_HIT_COPY "mov (%[base]), %%rax\n"
#define ONE_HIT_PREPARE ONE_HIT_COPY

static inline struct answer one_hit_answer(uint64_t bytes, const struct caches *caches)
{
    (void)bytes;
    (void)caches;
    return (struct answer){.instructions = 1, .loads = 1};
}

#define ONE_HIT_KERNEL                                                                             \
    .name = "one-hit", .description = "a single load of a warm line", .default_bytes = one_line,   \
    .any_set = true, .answer = one_hit_answer
