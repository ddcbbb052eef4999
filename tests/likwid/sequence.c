/* A seeded sequence of marker calls on two CPUs, with units of work between them. It prints what
 * each gives; a count is in units, after a ~.   Usage: sequence SEED CALLS */
#include "tests/fastpath/work.h"

#include <likwid.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NAMES 5
#define EVENTS_MAX 8

static const char *const names[NAMES] = {"a", "ab", "with a space", "ends-1", "colon:"};
static bool is_open[NAMES];

static void get(const char *name)
{
    double counts[EVENTS_MAX], seconds;
    int events = EVENTS_MAX, calls;

    likwid_markerGetRegion(name, &events, counts, &seconds, &calls);
    printf("get %s: %d events, %d calls, %s, ~%.2f\n", name, events, calls,
           seconds > 0 ? "time" : "no time", counts[0] / UNIT);
}

static void stop(uint32_t region)
{
    printf("stop %s: %d\n", names[region], likwid_markerStopRegion(names[region]));
    is_open[region] = false;
}

static void stop_all(void)
{
    for (uint32_t region = 0; region < NAMES; region++) {
        if (is_open[region])
            stop(region);
    }
}

/* LIKWID 5.2 mixes up regions that two CPUs first use in different orders. */
static void register_all(const int cpus[2])
{
    for (uint32_t i = 0; i < 2 * NAMES; i++) {
        likwid_pinThread(cpus[i / NAMES]);
        likwid_markerRegisterRegion(names[i % NAMES]);
    }
}

int main(int argc, char **argv)
{
    uint16_t seed[3] = {1, 2, argc == 3 ? (uint16_t)strtoul(argv[1], NULL, 10) : 0};
    char *rest;
    const int first = (int)strtol(getenv("LIKWID_THREADS") ?: "", &rest, 10);
    const int cpus[2] = {first, *rest ? (int)strtol(rest + 1, NULL, 10) : first};

    likwid_markerInit();
    register_all(cpus);
    for (int64_t left = argc == 3 ? strtol(argv[2], NULL, 10) : 0; left > 0; left--) {
        const uint32_t region = (uint32_t)nrand48(seed) % NAMES, lot = (uint32_t)nrand48(seed) % 40;

        if (lot < 12) {
            printf("start %s: %d\n", names[region], likwid_markerStartRegion(names[region]));
            is_open[region] = true;
        } else if (lot < 24) {
            stop(region);
        } else if (lot < 30) {
            work(1);
        } else if (lot < 36) {
            get(names[region]);
        } else if (lot < 38) {
            printf("reset %s: %d\n", names[region], likwid_markerResetRegion(names[region]));
        } else if (lot == 38) {
            stop_all();
            likwid_pinThread(cpus[region % 2]);
        } else {
            stop_all();
            likwid_markerNextGroup();
            register_all(cpus);
        }
    }
    stop_all();
    likwid_markerClose();
    return 0;
}
