/* Single loads on the real CPU: how long one takes from each level, and whether a flushed line
 * misses. The caller pins the thread to one CPU. Functions return 0 or a negative errno. */
#ifndef LATENCY_H
#define LATENCY_H

#include <papi_rdpmc.h>
#include <stdbool.h>
#include <stdint.h>

#include "machine/cache.h"
#include "timing/histogram.h"

enum load_level {
    LOAD_L1,
    LOAD_L2,
    LOAD_MEMORY,
    LOAD_LEVELS
};

/* Times `trials` loads from each level, interleaved. The histograms are in TSC ticks, include the
 * fenced rdtsc pair, and share one bin width. */
int latency_single_loads(const struct caches *caches, uint32_t trials,
                         struct histogram by_level[LOAD_LEVELS]);

#define FLUSHED_CASES 4

struct flushed_case {
    bool written, mfence;
    struct histogram histogram;
    uint64_t trials, misses;
};

/* Flushes two lines at the same offset of two pages, loads the first and measures the second. The
 * cases come in the order never written, never written with mfence, written, written with mfence.
 *
 * Without a reader the histograms hold TSC ticks, and a miss is a load as slow as one from memory;
 * -EAGAIN if the clock cannot tell those from hits. With a reader bound to one miss event they hold
 * its counts, and a miss is a count above 0; -EBUSY if the event does not stay on a counter. */
int latency_flushed_line(const struct caches *caches, papi_rdpmc_reader_t *reader, uint32_t trials,
                         struct flushed_case cases[FLUSHED_CASES]);

#endif
