/* Runs one method through a plan, and keeps its samples. */
#ifndef COLLECT_H
#define COLLECT_H

#include "plan.h"

/* Of one kernel in one pass. */
struct collected {
    struct reason unavailable; /* in place of samples */
    LIST(struct sample) samples;
    uint32_t discarded, syscalls;
    uint32_t remedies; /* if it is unavailable */
    bool locked;
};

/* plan->pass_count rows of plan->kernel_count each. */
struct collected *collect_method(const struct plan *plan, const struct method_entry *method);
void collect_free(const struct plan *plan, struct collected *all);

#endif
