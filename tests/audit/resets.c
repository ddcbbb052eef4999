/* LIKWID's markers with resets. It prints the calls and the count of each likwid_markerGetRegion,
 * as a JSON array. With an argument, a thread without markers works during the region "shared". */
#include <likwid.h>
#include <pthread.h>
#include <stdio.h>

#include "walk.h"

#define EVENTS_MAX 8

static char array[1000 * LINE_BYTES];

static void measure(const char *name, int calls, uint64_t lines)
{
    for (int call = 0; call < calls; call++) {
        likwid_markerStartRegion(name);
        walk(array, lines);
        likwid_markerStopRegion(name);
    }
}

static void fetch(const char *name)
{
    double counts[EVENTS_MAX], seconds;
    int events = EVENTS_MAX, calls;

    likwid_markerGetRegion(name, &events, counts, &seconds, &calls);
    printf("[%d, %.0f]\n", calls, counts[0]);
}

static void *help(void *unused)
{
    for (int round = 0; round < 100; round++)
        walk(array, 1000);
    return unused;
}

static void share(void)
{
    pthread_t helper;

    likwid_markerStartRegion("shared");
    pthread_create(&helper, NULL, help, NULL);
    pthread_join(helper, NULL);
    likwid_markerStopRegion("shared");
}

int main(int argc, char **argv)
{
    (void)argv;
    likwid_markerInit();
    if (argc > 1) {
        share();
    } else {
        measure("warmed up", 5, 1000);
        likwid_markerResetRegion("warmed up");
        measure("warmed up", 2, 100);
        fetch("warmed up");
        for (int round = 0; round < 3; round++) {
            measure("fetched", 1, 200);
            fetch("fetched");
            likwid_markerResetRegion("fetched");
        }
        measure("dropped", 1, 1);
        likwid_markerResetRegion("dropped");
    }
    likwid_markerClose();
    return 0;
}
