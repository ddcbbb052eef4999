/* LIKWID's markers, nested, in as many threads as the argument says. Each thread prints LIKWID's
 * own totals for the inner region, as a JSON array. */
#include <likwid.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "walk.h"

#define ROUNDS 9
#define THREADS_MAX 2
#define EVENTS_MAX 8

static _Alignas(4096) char array[THREADS_MAX][1024 * LINE_BYTES];
static pthread_barrier_t barrier;

static void *in_thread(void *lines)
{
    double counts[EVENTS_MAX], seconds;
    int events = EVENTS_MAX, calls;

    likwid_markerRegisterRegion("inner");
    pthread_barrier_wait(&barrier);
    likwid_markerStartRegion("outer");
    for (int round = 0; round < ROUNDS; round++) {
        walk(lines, OVERFULL_LINES);
        likwid_markerStartRegion("inner");
        walk(lines, OVERFULL_LINES);
        likwid_markerStopRegion("inner");
    }
    likwid_markerStopRegion("outer");
    pthread_barrier_wait(&barrier);
    likwid_markerGetRegion("inner", &events, counts, &seconds, &calls);
    printf("[%.0f, %.0f]\n", counts[0], counts[1]);
    return NULL;
}

int main(int argc, char **argv)
{
    const uint32_t count = argc > 1 && *argv[1] == '2' ? THREADS_MAX : 1;
    pthread_t second;

    memset(array, 1, sizeof array); /* or all its pages are Linux's one page of zeros */
    pthread_barrier_init(&barrier, NULL, count);
    likwid_markerInit();
    if (count > 1)
        pthread_create(&second, NULL, in_thread, array[1]);
    in_thread(array[0]);
    if (count > 1)
        pthread_join(second, NULL);
    likwid_markerClose();
    return 0;
}
