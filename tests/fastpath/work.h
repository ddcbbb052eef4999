/* A loop of known counts. */
#ifndef WORK_H
#define WORK_H

#include <stdint.h>

/* So many rounds that PAPI's own share of a count rounds away. */
#define UNIT 100000LL

/* Each unit has 7 instructions, 3 loads, 2 stores and 1 conditional branch a round. */
static inline void work(long long units)
{
    long long rounds = units * UNIT;
    uint32_t cell = 0;

    __asm__ __volatile__("1: mov %1, %%eax; add %1, %%eax; add %1, %%eax; mov %%eax, %1; mov "
                         "%%eax, %1; dec %0; jnz 1b"
                         : "+r"(rounds), "+m"(cell)
                         :
                         : "rax", "cc");
}

#endif
