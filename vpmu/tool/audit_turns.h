/* Makes threads take their turns in the same order in every run, and with that miss the same shared
 * lines. Without --audit these do nothing. */
#ifndef VPMU_AUDIT_TURNS_H
#define VPMU_AUDIT_TURNS_H

#include "core.h"

void turns_init(void);

/* Each time that a thread is about to run. */
void turns_begin(ThreadId thread);

/* Gives the result of a call of futex, or PASS_ON. */
int64_t turns_serve_futex(ThreadId thread, const uint64_t arguments[6]);

/* In the parent, which has made a thread; and in a child process. */
void turns_note_thread(int32_t tid);
void turns_note_fork(void);

#endif
