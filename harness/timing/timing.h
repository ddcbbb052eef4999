/* What a call costs in time and in L1 lines, by the clock alone. docs/reference/timing.md has the
 * method. The caller pins the thread to one CPU. */
#ifndef TIMING_H
#define TIMING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "machine/cache.h"

#define TIMING_REASON_BYTES 200

struct timing_call {
    const char *name;
    void (*call)(void);
    uint64_t calls_max; /* how often one measurement may call it; 0 for no limit */
};

/* With its 95% interval. Noise can put a count of lines a little below 0. */
struct timing_estimate {
    double value, low, high;
};

struct timing_result {
    struct timing_estimate ns, lines;
    bool has_ns, has_lines;
    bool saturated;    /* nearly the whole L1 was lost, so there is no count of lines */
    bool ns_contended; /* the core was seldom quiet, so `ns` includes waiting for its sibling */
    uint32_t samples, discarded;      /* of the lines */
    char reason[TIMING_REASON_BYTES]; /* why a figure is refused */
};

/* Calibrates, and measures the calls, in about `seconds`; on a noisy host in up to twice that.
 * A refused figure is no error. Returns 0, -ENOMEM, -EINVAL for bad arguments, or -ENOTSUP if the
 * L1's size is unknown or not whole pages from 16 to 128 KiB. */
int timing_measure(const struct timing_call *calls, size_t count, const struct cache *l1d,
                   double seconds, struct timing_result *results);

#endif
