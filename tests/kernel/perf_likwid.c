/* Makes the worker take its LIKWID for a perf_event build, which Debian does not ship, and stops
 * it at the start with the events that it asked for. */
#include <likwid.h>
#include <stdio.h>
#include <stdlib.h>

Configuration_t get_configuration(void)
{
    static __typeof__(*(Configuration_t)NULL) configuration = {.daemonMode = ACCESSMODE_PERF};

    return &configuration;
}

void likwid_markerInit(void)
{
    fprintf(stderr, "%s\n", getenv("LIKWID_EVENTS"));
    _Exit(EXIT_FAILURE);
}
