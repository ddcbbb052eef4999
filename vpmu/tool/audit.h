/* --audit: follows each thread into and out of PAPI and LIKWID, and records its calls. Without that
 * option these do nothing. */
#ifndef VPMU_AUDIT_H
#define VPMU_AUDIT_H

#include "object.h"

void audit_init(void);
void audit_switch_thread(ThreadId thread);
void audit_end_thread(ThreadId thread);
void audit_end_process(void);
void audit_note_syscall(uint64_t number);

/* In the child, before `totals` start again. */
void audit_note_fork(ThreadId survivor);

/* Translated code calls these, with its stack pointer: before the instruction, but after a return.
 */
void audit_on_call(uint64_t sp, struct object *object, uint64_t address, uint64_t is_api);
void audit_on_jump(uint64_t sp, struct object *object, uint64_t address);
void audit_on_entry(uint64_t sp, struct object *library, const struct api_function *function,
                    uint64_t first, uint64_t second, uint64_t third);
void audit_on_return(uint64_t sp, uint64_t result);

#endif
