/* The time-stamp counter, fenced. */
#ifndef TSC_H
#define TSC_H

#include <stdint.h>

/* The first lfence lets earlier instructions finish, and the second holds back later ones. */
static inline __attribute__((always_inline)) uint64_t tsc_read(void)
{
    uint32_t low, high;

    __asm__ __volatile__("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

/* The ticks around one load. One block, so that no compiler puts anything else inside. */
static inline __attribute__((always_inline)) uint32_t tsc_time_load(const char *line)
{
    uint32_t start, stop;

    __asm__ __volatile__("lfence; rdtsc; lfence\n\t"
                         "mov %%eax, %0\n\t"
                         "movzbl (%2), %%eax\n\t"
                         "lfence; rdtsc; lfence"
                         : "=&r"(start), "=&a"(stop)
                         : "r"(line)
                         : "rdx", "memory");
    return stop - start;
}

#endif
