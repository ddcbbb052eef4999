/* The one reader of a running group: its pages, and the totals at which its counts were 0.
 *
 * Against a full L1, each line that a read touches costs the program a whole set's misses. So the
 * reader is small, and its owner may place it: all that one counter needs is its first 40 bytes.
 * The reads are assembly, so that no compiler can add a spill. Each keeps to the kernel's seqlock,
 * and yields false if the group has been without its counters. */
#ifndef RDPMC_READER_H
#define RDPMC_READER_H

#include "group.h"

#define USUALLY(condition) __builtin_expect(!!(condition), 1)
#define RARELY(condition) __builtin_expect(!!(condition), 0)

struct rdpmc_tally {
    const papi_rdpmc_page_t *page; /* NULL if it takes a system call */
    uint64_t base;
};

struct rdpmc_reader {
    /* The thread that may use the reads here. It is 0 unless the group runs, and rdpmc reads all
     * its counters, which are Linux's own and of the usual width. */
    uintptr_t thread;
    /* Of the first counter: the low half of its time lost as of the start, and its page's lock and
     * index as last seen. Linux schedules a group as one, so that time stands for all. */
    uint32_t time_lost, lock, ecx;
    uint8_t count, fence;
    bool has_thread_register;
    struct rdpmc_tally tallies[RDPMC_GROUP_MAX];
};

_Static_assert(sizeof(struct rdpmc_tally) == 16 && RDPMC_GROUP_MAX == 16, "see RDPMC_EACH_TOTAL");

PAPI_RDPMC_INLINE bool rdpmc_reader_is_callers(const struct rdpmc_reader *reader)
{
    return reader->thread == (USUALLY(reader->has_thread_register) ? papi_rdpmc_thread_register()
                                                                   : papi_rdpmc_thread());
}

/* `page` is the first counter's. If Linux updates it between the two loads, this may say no in
 * error; rdpmc_set_read then decides. */
PAPI_RDPMC_INLINE bool rdpmc_reader_has_kept_counting(const struct rdpmc_reader *reader,
                                                      const papi_rdpmc_page_t *page)
{
    return (uint32_t)(page->time_enabled - PAPI_RDPMC_FOLDABLE(uint64_t, page->time_running)) ==
           reader->time_lost;
}

/* Runs `use` for each counter, with its total in RAX and its number in \i. It is unrolled: where a
 * Zen mispredicts the end of a loop, it runs on into the next tallies and brings their lines in. */
/* clang-format off */
#define RDPMC_EACH_TOTAL(reader, use, destination)                                                 \
    __asm__ goto(                                                                                  \
        ".irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"                           \
        "1: mov %c[page] + 16 * \\i(%[own]), %%r10\n"                                              \
        "mov %c[lock](%%r10), %%r11d\n"                                                            \
        "mov %c[index](%%r10), %%ecx; sub $1, %%ecx; jb %l[lost]\n"                                \
        PAPI_RDPMC_ASM_READ_SIGNED                                                                 \
        "add %c[offset](%%r10), %%rax\n"                                                           \
        "cmp %c[lock](%%r10), %%r11d; jne 1b\n"                                                    \
        use "\n"                                                                                   \
        "cmpb $\\i + 1, %c[count](%[own]); je 2f\n"                                                \
        ".endr\n"                                                                                  \
        "2:"                                                                                       \
        :                                                                                          \
        : [own] "r"(reader), [counts] "r"(destination),                                            \
          [lock] "i"(offsetof(papi_rdpmc_page_t, lock)),                                           \
          [index] "i"(offsetof(papi_rdpmc_page_t, index)),                                         \
          [offset] "i"(offsetof(papi_rdpmc_page_t, offset)),                                       \
          [count] "i"(offsetof(struct rdpmc_reader, count)),                                       \
          [page] "i"(offsetof(struct rdpmc_reader, tallies[0].page)),                              \
          [base] "i"(offsetof(struct rdpmc_reader, tallies[0].base))                               \
        : "rax", "rcx", "rdx", "r10", "r11", "cc", "memory"                                        \
        : lost)
/* clang-format on */

/* Each counter's count. A loss after the first check lies within the call itself. */
PAPI_RDPMC_INLINE bool rdpmc_reader_read(const struct rdpmc_reader *reader, long long *counts,
                                         papi_rdpmc_fence_t fence)
{
    if (RARELY(!rdpmc_reader_has_kept_counting(reader, reader->tallies[0].page)))
        return false;
    papi_rdpmc_fence(fence);
    RDPMC_EACH_TOTAL(
        reader, "sub %c[base] + 16 * \\i(%[own]), %%rax; mov %%rax, 8 * \\i(%[counts])", counts);
    papi_rdpmc_fence(fence);
    return true;
lost:
    return false;
}

PAPI_RDPMC_INLINE bool rdpmc_reader_zero(struct rdpmc_reader *reader)
{
    if (RARELY(!rdpmc_reader_has_kept_counting(reader, reader->tallies[0].page)))
        return false;
    /* Or the first counter would count the misses on the others' pages. */
    for (uint32_t i = 1; i < reader->count; i++)
        (void)reader->tallies[i].page->lock;
    papi_rdpmc_fence(reader->fence);
    RDPMC_EACH_TOTAL(reader, "mov %%rax, %c[base] + 16 * \\i(%[own])", reader);
    papi_rdpmc_fence(reader->fence);
    return true;
lost:
    return false;
}

/* The count of a reader's only counter, under lfence; false for another thread too. It needs
 * rdfsbase, and asks that only after rdpmc, where the CPU would otherwise wait.
 *
 * While the page's lock stays the same, so do its index and its times. The read therefore uses the
 * last index that it saw, and looks at the page afterwards. That is not for a hybrid CPU, where a
 * stale index can fault. */
PAPI_RDPMC_INLINE bool rdpmc_reader_read_one(struct rdpmc_reader *reader, long long *count)
{
    const papi_rdpmc_page_t *page = reader->tallies[0].page;
    const uintptr_t owner = reader->thread;

    if (RARELY(!owner))
        return false;
    for (;;) {
        /* It comes first: a signal handler that reads this set may change the two. */
        const uint32_t seen = *(volatile uint32_t *)&reader->lock;
        uintptr_t thread = *(volatile uint32_t *)&reader->ecx;

        __asm__ __volatile__(
            "lfence; rdpmc; rdfsbase %%rcx; lfence; add %2, %%rax\n" PAPI_RDPMC_ASM_SIGN
            : "=&a"(*count), "+c"(thread)
            : "r"((uint64_t)page->offset - reader->tallies[0].base)
            : "rdx", "cc", "memory");
        if (RARELY(thread != owner))
            return false;

        const uint32_t lock = page->lock;
        if (USUALLY(lock == seen))
            return true;

        const uint32_t index = page->index;
        if (!index || !rdpmc_reader_has_kept_counting(reader, page))
            return false;
        reader->ecx = index - 1;
        __atomic_store_n(&reader->lock, lock, __ATOMIC_RELEASE);
    }
}

/* Starts the next counts where these ended, so that nothing between the two goes uncounted. */
PAPI_RDPMC_INLINE void rdpmc_reader_advance(struct rdpmc_reader *reader, const long long *counts)
{
    for (uint32_t i = 0; i < reader->count; i++)
        reader->tallies[i].base += (uint64_t)counts[i];
}

#endif
