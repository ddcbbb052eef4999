/* one-miss: a single load of a flushed line, which holds the address of the next copy's line. */
#include "kernel.h"

/* Two pages on and in another set, out of the prefetchers' reach. */
#define ONE_MISS_SECOND_LINE (2 * 4096 + 2048)
#define ONE_MISS_PREPARE "mov (%[base]), %%rax\n mfence\n clflush (%%rax)\n clflush (%[base])\n"
#define ONE_MISS_COPY "mov (%[base]), %[base]\n"

static inline void one_miss_fill(uint8_t *base, uint64_t bytes, const struct cache *l1d)
{
    (void)bytes;
    (void)l1d;
    *(uint8_t **)base = base + ONE_MISS_SECOND_LINE;
}

static inline struct answer one_miss_answer(uint64_t bytes, const struct caches *caches)
{
    (void)bytes;
    (void)caches;
    return (struct answer){
        .instructions = 1, .loads = 1, .load_misses = 1, .replacements = 1, .flushed = true};
}

#define ONE_MISS_KERNEL                                                                            \
    .name = "one-miss", .description = "a single load of a flushed line",                          \
    .default_bytes = one_line, .any_set = true, .fill = one_miss_fill, .answer = one_miss_answer
