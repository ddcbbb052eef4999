/* cold-loads: every load misses. %[base] advances, so the second copy is as cold as the first. */
#include "kernel.h"

/* The extra line allows for a size that is no multiple of 64. */
#define COLD_LOADS_PREPARE                                                                         \
    "mov %[base], %%rax\n lea 64(%[base], %[bytes], 2), %%rdx\n"                                   \
    "1: clflush (%%rax)\n add $64, %%rax\n cmp %%rdx, %%rax\n jb 1b\n"
#define COLD_LOADS_COPY                                                                            \
    "lea (%[base], %[bytes]), %%rdx\n"                                                             \
    "1: mov (%[base]), %%esi\n add $64, %[base]\n cmp %%rdx, %[base]\n jb 1b\n"

static inline uint64_t cold_loads_bytes(const struct cache *l1d)
{
    return l1d->bytes / 2;
}

static inline struct answer cold_loads_answer(uint64_t bytes, const struct caches *caches)
{
    const int64_t lines = lines_in(bytes);

    (void)caches;
    return (struct answer){.instructions = 1 + 4 * lines,
                           .branches = lines,
                           .loads = lines,
                           .load_misses = lines,
                           .replacements = lines,
                           .flushed = true};
}

#define COLD_LOADS_KERNEL                                                                          \
    .name = "cold-loads", .description = "one load from each line of a flushed array",             \
    .sized = true, .cold = true, .default_bytes = cold_loads_bytes, .answer = cold_loads_answer
