/* --blame: which instructions an instruction counter counted, and the data lines they touched. */
#ifndef VPMU_BLAME_H
#define VPMU_BLAME_H

#include "machine.h"

/* From translated code. */
void blame_instruction(uint64_t instruction);
void blame_access(uint64_t instruction, uint64_t address, uint64_t bytes);

/* Keeps what ran since the last call if it was counted, and otherwise drops it. */
void blame_settle(const struct task *task, bool counted);

/* The task has read or reset its instruction counter. */
void blame_observe(const struct task *task);

void blame_open_window(const struct task *task);
void blame_close_window(void);

/* At exit and exec: a process that marked no window writes all that was counted. */
void blame_finish(void);
void blame_forget(void);

#endif
