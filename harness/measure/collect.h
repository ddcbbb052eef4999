/* Runs one method through a plan, and keeps its samples. */
#ifndef COLLECT_H
#define COLLECT_H

#include "plan.h"

/* Of one kernel in one pass. */
struct collected {
    struct reason unavailable; /* in place of samples */
    LIST(struct measure_sample) samples;
    uint32_t discarded, syscalls;
    uint32_t remedies; /* if it is unavailable */
    bool locked;
    bool is_hopeless; /* its worker died or refused it */
};

/* plan->pass_count rows of plan->kernel_count each. */
struct collected *collect_method(const struct plan *plan, const struct method_entry *method);

/* The same for count, with samples by enum measure_run. A user's kernel is alone in its plan. */
struct collected *collect_runs(const struct plan *plan);

void collect_free(const struct plan *plan, struct collected *all);

#endif
