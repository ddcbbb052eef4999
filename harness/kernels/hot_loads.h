/* hot-loads: the program that expects no misses and gets hundreds. */
#include "kernel.h"

#define HOT_LOADS_PREPARE WARM(LOAD_EACH_LINE)
#define HOT_LOADS_COPY LOAD_EACH_LINE

static inline struct answer hot_loads_answer(uint64_t bytes, const struct caches *caches)
{
    const int64_t lines = lines_in(bytes), misses = cycle_misses(lines, caches);

    return (struct answer){.instructions = 2 + 4 * lines,
                           .branches = lines,
                           .loads = lines,
                           .load_misses = misses,
                           .replacements = misses};
}

#define HOT_LOADS_KERNEL                                                                           \
    .name = "hot-loads", .description = "one load from each line of a warmed array",               \
    .sized = true, .default_bytes = whole_l1d, .answer = hot_loads_answer
