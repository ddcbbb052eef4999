/* Keeps the folder and the environment of an audit from moving the program's stack and heap, and
 * with them its misses. */
#ifndef VPMU_AUDIT_LAYOUT_H
#define VPMU_AUDIT_LAYOUT_H

#include "core.h"

/* From the auxiliary vector. */
uint64_t layout_entry_point(void);

/* Before the first instruction. */
void layout_fix_stack(void);

/* Serves getcwd for PAPI's high-level calls, which keep the path on the heap. */
int64_t layout_padded_folder(uint64_t buffer, uint64_t bytes);

#endif
