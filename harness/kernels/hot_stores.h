/* hot-stores: pollution that L1D_LOAD_MISS cannot see, and L1D_REPLACEMENT can. */
#include "kernel.h"

#define HOT_STORES_COPY WALK("mov %%rax, (%%rax)", 64)
#define HOT_STORES_PREPARE WARM(HOT_STORES_COPY)

static inline struct answer hot_stores_answer(uint64_t bytes, const struct caches *caches)
{
    const int64_t lines = lines_in(bytes);

    return (struct answer){.instructions = 2 + 4 * lines,
                           .branches = lines,
                           .stores = lines,
                           .replacements = cycle_misses(lines, caches)};
}

#define HOT_STORES_KERNEL                                                                          \
    .name = "hot-stores", .description = "one store to each line of a warmed array",               \
    .sized = true, .default_bytes = whole_l1d, .answer = hot_stores_answer
