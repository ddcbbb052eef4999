/* A loop of known counts. */
#ifndef WALK_H
#define WALK_H

#include <stdint.h>

#define LINE_BYTES 64

/* In an 8-way LRU cache of 512 lines, these leave 8 sets with 9 lines each. Walked in a circle, all
 * 72 of those miss, and no other. */
#define OVERFULL_LINES 520

/* 4 instructions and 1 load a line. */
static inline __attribute__((always_inline)) void walk(const char *array, uint64_t lines)
{
    __asm__ __volatile__("1: mov (%0), %%eax; add $64, %0; dec %1; jnz 1b"
                         : "+r"(array), "+r"(lines)
                         :
                         : "rax", "cc", "memory");
}

#endif
