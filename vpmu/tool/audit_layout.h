/* Keeps the folder and the environment of an audit from moving the program's stack and heap, and
 * with them its misses. */
#ifndef VPMU_AUDIT_LAYOUT_H
#define VPMU_AUDIT_LAYOUT_H

#include "core.h"

/* From the auxiliary vector. */
uint64_t layout_entry_point(void);

/* Before the first instruction. */
void layout_fix_stack(void);

/* For a system call of PAPI's first region, which looks for its output folder. Gives the result, or
 * PASS_ON. */
int64_t layout_serve_syscall(uint64_t number, const uint64_t arguments[6]);

#endif
