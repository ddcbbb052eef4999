/* MXCSR and AVX-512's registers. Neither costs a process anything until it uses them. */
#ifndef VPMU_VECTOR_STATE_H
#define VPMU_VECTOR_STATE_H

#include "emit.h"

/* Of a thread that is not running. A new thread inherits it. */
uint32_t vector_state_mxcsr(ThreadId thread);
void vector_state_set_mxcsr(ThreadId thread, uint32_t mxcsr);

/* Whether the process has run AVX-512. Until then, all of struct wide_registers is zero. */
bool vector_state_is_wide(void);

/* Whether floating-point instructions must run on the host. Valgrind's mostly ignore MXCSR, and
 * set no flags. A process shows that it cares by loading MXCSR, if only to clear those. Restoring
 * the default from a save area does not count, since the dynamic linker does that. */
bool vector_state_needs_mxcsr(void);

/* These append to a block. The two that change how code must be translated come last in their
 * instruction, and may leave the block for `next`. */
void vector_state_become_wide(IRSB *block, uint64_t next);
void vector_state_load_mxcsr(IRSB *block, IRExpr *value, bool is_restored, uint64_t next);

/* As an instruction with a VEX prefix does to its destination. */
void vector_state_clear_upper(IRSB *block, uint32_t number);

#endif
