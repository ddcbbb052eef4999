/* The samples of one event, put together from those of its terms, and the figures that follow. */
#ifndef EVENT_SAMPLES_H
#define EVENT_SAMPLES_H

#include "collect.h"
#include "statistics.h"

#define DIVISION_BY_0 "it divides by a count of 0"

/* The samples of an event's parts, in one kernel. Those of different passes are paired by
 * repetition. */
struct event_parts {
    struct reason unavailable; /* its count is 0 then */
    struct part_samples {
        const struct measure_sample *samples;
        uint32_t slot;
    } of[EVENT_PARTS_MAX];
    uint32_t count, discarded, syscalls;
    bool locked;
};

struct event_parts event_parts_of(const struct plan *plan, const struct collected *all,
                                  uint32_t kernel, const struct listed_event *event);

/* Of one kernel by one method. */
struct event_samples {
    struct reason unavailable;
    int64_t *counts[COPY_COUNTS]; /* a formula has none */
    uint32_t count, discarded, syscalls;
    bool locked;
    struct estimates estimates; /* a formula's are NAN where it divides by 0 */
};

/* `all` is collect_method's. */
struct event_samples event_samples_of(const struct plan *plan, const struct collected *all,
                                      uint32_t kernel, const struct listed_event *event);
void event_samples_free(const struct event_samples *samples);

#endif
