/* Takes the place of LIKWID's markers, as they are when their counters could not be set up: every
 * call succeeds, and every count is 0. The rest of the library stays the real one. */
#include <likwid.h>

static int succeed(const char *region)
{
    (void)region;
    return 0;
}

static void do_nothing(void)
{
}

int likwid_markerRegisterRegion(const char *region) __attribute__((alias("succeed")));
int likwid_markerStartRegion(const char *region) __attribute__((alias("succeed")));
int likwid_markerStopRegion(const char *region) __attribute__((alias("succeed")));
int likwid_markerResetRegion(const char *region) __attribute__((alias("succeed")));
void likwid_markerInit(void) __attribute__((alias("do_nothing")));
void likwid_markerThreadInit(void) __attribute__((alias("do_nothing")));
void likwid_markerClose(void) __attribute__((alias("do_nothing")));

/* One event, and as on AMD no fixed counter after it. */
void likwid_markerGetRegion(const char *regionTag, int *nr_events, double *events, double *time,
                            int *count)
{
    (void)regionTag;
    *nr_events = *count = 1;
    *events = *time = 0;
}
