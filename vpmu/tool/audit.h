/* --audit: follows each thread into and out of PAPI, LIKWID, their layers and the allocators, and
 * records the calls. Without that option these do nothing. */
#ifndef VPMU_AUDIT_H
#define VPMU_AUDIT_H

#include "core.h"
#include "object.h"

void audit_init(void);

/* Before the first instruction, when the stack has its full size. */
void audit_begin_process(void);

/* Gives the system call's result, or PASS_ON. */
int64_t audit_serve_syscall(uint64_t number, const uint64_t arguments[6]);

/* Before a system call that would enter Linux, and after one that succeeded. */
void audit_before_syscall(uint64_t number);
void audit_after_syscall(ThreadId thread, uint64_t number, const UWord *arguments, uint64_t result);

/* Translated code calls these, with its stack pointer: before the instruction, but after a return.
 */
void audit_on_call(uint64_t sp, struct object *object, uint64_t address, uint64_t is_api);
void audit_on_jump(uint64_t sp, struct object *object, uint64_t address);
void audit_on_entry(uint64_t sp, struct object *library, const struct api_function *function,
                    uint64_t first, uint64_t second, uint64_t third);
void audit_on_return(uint64_t sp, uint64_t result);

/* The dynamic linker has done its work, and the program begins. */
void audit_on_entry_point(void);

#endif
