/* The instructions that fault for want of privilege, and the reason for a process that dies of one.
 */
#ifndef VPMU_PRIVILEGE_H
#define VPMU_PRIVILEGE_H

#include "core.h"

/* `address` is the instruction's. */
bool privilege_permits_rdpmc(uint32_t ecx, uint64_t address);
void privilege_refuse_msr(uint64_t is_write, uint64_t address);

void privilege_note_fork(void);
void privilege_note_exit(uint8_t status);

/* As the process ends. */
void privilege_explain(void);

#endif
