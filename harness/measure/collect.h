/* Runs one method through a plan, and keeps its samples. */
#ifndef COLLECT_H
#define COLLECT_H

#include "plan.h"

/* Of one kernel in one pass. */
struct series {
    char *unavailable; /* the reason, in place of samples */
    struct sample *samples;
    uint32_t count, discarded, syscalls;
    uint32_t remedies; /* if it is unavailable */
    bool locked;
};

/* plan->pass_count rows of plan->kernel_count series. It aborts if memory runs out. */
struct series *collect_method(const struct plan *plan, const struct method_entry *method);
void collect_free(const struct plan *plan, struct series *series);

#endif
