/* Valgrind's code expects the default MXCSR on the host, and a stub expects the guest's. A change
 * takes longer than many instructions, so a block keeps the guest's for as long as it can. */
#ifndef VPMU_HOST_MXCSR_H
#define VPMU_HOST_MXCSR_H

#include "emit.h"

/* Of the calls that leave the host's MXCSR as it is. */
#define NATIVE_CALL_NAME "native"
#define NATIVE_CALL(function, arguments)                                                           \
    emit_with_registers(unsafeIRDirty_0_N(0, NATIVE_CALL_NAME, function, arguments))

/* In the front end: the next stub needs the guest's. */
void host_mxcsr_request(IRSB *block);

/* In instrumenting, for each statement before it is appended to `out`. False if it is to be left
 * out. `is_guests` is false at the start of a block. */
bool host_mxcsr_prepare(IRSB *out, const IRStmt *statement, bool *is_guests);
void host_mxcsr_finish_block(IRSB *out, bool is_guests);

/* After a fault, which may have come while the host had the guest's. Gives the guest's from the
 * host's context if so, and otherwise `saved`. */
uint32_t host_mxcsr_recover(const struct vki_ucontext *context, uint32_t saved);

#endif
