/* Clocks, read in seconds. */
#ifndef CLOCK_H
#define CLOCK_H

#include <time.h>

static inline double clock_seconds_of(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The monotonic clock, for deadlines. */
static inline double clock_seconds(void)
{
    return clock_seconds_of(CLOCK_MONOTONIC);
}

#endif
