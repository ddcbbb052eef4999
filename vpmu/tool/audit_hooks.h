/* Adds the calls of audit.h to a block. The instructions so far must have been counted. */
#ifndef VPMU_AUDIT_HOOKS_H
#define VPMU_AUDIT_HOOKS_H

#include "emit.h"

/* Before a call, a jump, or a block's first instruction, which is where any function starts. */
void audit_hook_instruction(IRSB *block, uint64_t address, const struct opcode *opcode,
                            bool is_first);

/* After a return. */
void audit_hook_return(IRSB *block);

#endif
