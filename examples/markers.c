/* An ordinary program with a region of LIKWID's. Its array is warm and fits a 32K L1.
 *     cc -O2 -g -DLIKWID_PERFMON examples/markers.c -o app -llikwid
 *     ./compare audit -- ./app */
#include <likwid-marker.h>

#define POINTS 3800

static double values[POINTS];

static __attribute__((noinline)) void halve(void)
{
    for (int i = 0; i < POINTS; i++)
        values[i] *= 0.5;
}

int main(void)
{
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_REGISTER("halve");
    for (int i = 0; i < POINTS; i++)
        values[i] = i;
    for (int step = 0; step < 100; step++) {
        halve();
        LIKWID_MARKER_START("halve");
        halve();
        LIKWID_MARKER_STOP("halve");
    }
    LIKWID_MARKER_CLOSE;
    return values[1] < 0;
}
