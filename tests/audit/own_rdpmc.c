/* A program with its own rdpmc. `own_rdpmc ECX` prints what that counter counts for one load from a
 * warm line and for one from a flushed line. `own_rdpmc rdmsr` and `wrmsr` run that instruction. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(64) volatile char line[64];

/* Five instructions from one rdpmc to the next. */
static uint32_t count_of_a_load(uint32_t ecx)
{
    uint32_t before, after;

    __asm__ volatile("mfence; lfence; rdpmc; mov %%eax, %0; lfence; mov %3, %%al; lfence; rdpmc"
                     : "=&r"(before), "=&a"(after)
                     : "c"(ecx), "m"(*line)
                     : "rdx", "memory");
    return after - before;
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "0";
    const uint32_t ecx = (uint32_t)strtoul(what, NULL, 0);

    if (!strcmp(what, "rdmsr"))
        __asm__ volatile("rdmsr" : : "c"(0x186) : "rax", "rdx");
    if (!strcmp(what, "wrmsr"))
        __asm__ volatile("wrmsr" : : "c"(0x186), "a"(0), "d"(0));
    *line = 1;

    const uint32_t warm = count_of_a_load(ecx);
    __asm__ volatile("clflush %0" : "+m"(*line));
    printf("%u %u\n", warm, count_of_a_load(ecx));
    return 0;
}
