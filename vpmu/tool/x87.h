/* x87's registers. Valgrind would compute with doubles, so x87's instructions run on the host.
 * Moving the registers is slow, so they stay there from a thread's first such instruction until it
 * stops. Between blocks the host has Valgrind's control word. */
#ifndef VPMU_X87_H
#define VPMU_X87_H

#include "translator.h"

/* Those of a new process, and of a signal's handler. */
extern const struct x87_registers x87_initial;

/* In the front end: the next stub needs them on the host. */
void x87_request(IRSB *block);
/* Appends fwait or emms, which have no form, and gives its length; or gives 0 for any other. */
uint32_t x87_emit(const struct instruction *instruction);

/* In instrumenting, for each statement before it is appended to `out`. `is_used` is false at the
 * start of a block. */
void x87_prepare(IRSB *out, const IRStmt *statement, bool *is_used);
void x87_finish_block(IRSB *out, bool is_used);
/* When it has left Valgrind's dispatcher, which resets the host's x87 on each entry. */
void x87_stop_thread(ThreadId thread);

/* These four leave MXCSR alone, and include MMX's use of the registers. */
void x87_save(struct registers *registers, struct x87_registers *to);
void x87_restore(struct registers *registers, const struct x87_registers *from);
/* Of a thread that is not running. `context` is the host's, if a fault has stopped the thread. */
void x87_save_thread(ThreadId thread, const struct vki_ucontext *context, struct x87_registers *to);
void x87_restore_thread(ThreadId thread, const struct x87_registers *from);

#endif
