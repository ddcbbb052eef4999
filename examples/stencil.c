/* An ordinary program with a region of PAPI's. Its arrays are warm and fit a 32K L1.
 *     cc -O2 examples/stencil.c -lpapi
 *     ./compare audit -- ./a.out */
#include <papi.h>

#define POINTS 1900

static double before[POINTS], after[POINTS];

static __attribute__((noinline)) void sweep(void)
{
    for (int i = 1; i < POINTS - 1; i++)
        after[i] = (before[i - 1] + before[i] + before[i + 1]) / 3;
}

int main(void)
{
    for (int i = 0; i < POINTS; i++)
        before[i] = after[i] = i;
    for (int step = 0; step < 100; step++) {
        sweep();
        sweep();
        if (PAPI_hl_region_begin("stencil") != PAPI_OK)
            return 1;
        sweep();
        PAPI_hl_region_end("stencil");
    }
    return after[1] < 0;
}
