/* A region of LIKWID's markers in a loop, around one load from each line of an array that fills a
 * 32K L1. The data is then warm from the last round, so what the stop evicts counts too. It prints
 * the first event's count per call: the median over some places of the stack. */
#include <alloca.h>
#include <likwid.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAYOUTS 21
#define CALLS 20
#define LINE_BYTES 64

static _Alignas(4096) char array[32 << 10];

static __attribute__((noinline)) void loop(void)
{
    for (uint32_t call = 0; call < CALLS; call++) {
        likwid_markerStartRegion("kernel");
        for (size_t at = 0; at < sizeof array; at += LINE_BYTES)
            (void)*(volatile char *)&array[at];
        likwid_markerStopRegion("kernel");
    }
}

/* The first loop only warms the data. */
static __attribute__((noinline)) double per_call(uint32_t stack_shift)
{
    double counts[2], seconds;
    int events = 1, calls;

    *(volatile char *)alloca(stack_shift + 1) = 0;
    for (uint32_t round = 0; round < 2; round++) {
        loop();
        likwid_markerGetRegion("kernel", &events, &counts[round], &seconds, &calls);
    }
    return (counts[1] - counts[0]) / CALLS;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    uint16_t seed[3] = {1, 2, 3};
    double counts[LAYOUTS];

    memset(array, 1, sizeof array); /* or all its pages are Linux's one page of zeros */
    likwid_markerInit();
    for (uint32_t layout = 0; layout < LAYOUTS; layout++)
        counts[layout] = per_call((uint32_t)nrand48(seed) % 256 * 16);
    likwid_markerClose();
    qsort(counts, LAYOUTS, sizeof counts[0], ascending);
    printf("%.0f\n", counts[LAYOUTS / 2]);
    return 0;
}
