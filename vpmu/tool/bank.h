/* The model-specific registers of each CPU. A task sees its perf event where one holds a counter,
 * and the CPU's own registers elsewhere. */
#ifndef VPMU_BANK_H
#define VPMU_BANK_H

#include "machine.h"

#define WATCHDOG_COUNTER (GENERAL_COUNTERS + 1) /* the fixed counter of cycles */

void bank_init_all(void);

/* The event that a counter is set to, whether or not the global control lets it run; or NULL. */
const struct model *bank_selected(const struct bank *bank, uint32_t counter);

/* Counts a task's work on its CPU. True if an instruction counter ran. */
bool bank_advance(struct task *task, const struct tallies *work);

/* Leaves in the registers what Linux leaves when it has used a counter for `event`. */
void bank_overwrite(const struct event *event);

/* `counted` receives the event of the counter that was read; NULL for other registers. */
uint64_t bank_rdpmc(struct task *task, uint32_t counter, const struct model **counted);

/* False where the CPU would fault, and for what is not modelled. */
bool bank_read(struct task *task, uint32_t cpu, uint32_t msr, uint64_t *value,
               const struct model **counted);
bool bank_write(struct task *task, uint32_t cpu, uint32_t msr, uint64_t value);

#endif
