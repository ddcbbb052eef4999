/* The misses that a call adds to a forward chase over a warm array, by the clock alone.
 * docs/reference/timing.md has the method. The caller pins the thread to one CPU. */
#ifndef FALSE_MISSES_H
#define FALSE_MISSES_H

#include "timing/ring.h"
#include "timing/timing.h"

/* The control loads this many foreign lines, each into another set of a full L1. */
#define CONTROL_SETS 16

#define CHASE_WINDOWS_MAX 2

/* Runs TIMED_LAP_PREPARE, the call, and TIMED_LAP_RUN. Returns 0; -EAGAIN to have this probe
 * dropped; or another negative errno, which ends the measurement. */
typedef int chase_window(struct ring_link *head, uint64_t bytes);

struct chase_setup {
    struct cache l1d;
    uint64_t bytes; /* of the array; at most the L1's */
    bool spread;    /* see RING_SPREAD */
    double seconds;
    uint64_t windows_max; /* how often each window may run; 0 for no limit */
};

struct miss_result {
    struct timing_estimate misses; /* at most the array's lines */
    bool has_misses;
    char reason[TIMING_REASON_BYTES]; /* why there is no figure */
};

/* Takes about setup->seconds; on a noisy host up to twice that. `control` gets the control's own
 * figure, right or wrong. A refused figure is no error. Returns 0, a window's error, -ENOMEM,
 * -EINVAL for bad arguments, or -ENOTSUP for an L1 that no ring suits. */
int false_misses_measure(const struct chase_setup *setup, chase_window *const *windows,
                         size_t count, struct miss_result *results, struct miss_result *control);

/* The control's figure over what LRU makes it: every line of its sets misses. 0 without one. */
double false_misses_control_share(const struct miss_result *control, const struct cache *l1d);

#endif
