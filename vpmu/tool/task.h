/* The threads of the run, and what fork, exec and exit do to their events. */
#ifndef VPMU_TASK_H
#define VPMU_TASK_H

#include "machine.h"

/* A task without an id yet, which has inherited from `parent`, if any. NULL if a table is full. */
struct task *task_create(struct task *parent, bool is_thread);
void task_name(struct task *task, int32_t pid, int32_t tid);
struct task *task_find(int32_t tid);
void task_exit(struct task *task);

/* The task that has just become this process by exec, if any. Its fellow threads end. */
struct task *task_finish_exec(int32_t pid);

#endif
