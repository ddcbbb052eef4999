/* Appends flat intermediate code to a block. Every expression given or returned is an atom. */
#ifndef VPMU_EMIT_H
#define VPMU_EMIT_H

#include "core.h"

#include "pub_tool_tooliface.h"

#include "opcode.h"
#include "registers.h"

/* A call of a C function, not yet appended. */
#define CALL_OF(function, arguments) unsafeIRDirty_0_N(0, #function, function, arguments)

IRExpr *emit_constant(uint64_t value);
IRExpr *emit_value(IRSB *block, IRType type, IRExpr *expression);
IRExpr *emit_register(IRSB *block, size_t offset);
/* `next` is the address of the following instruction. */
IRExpr *emit_address(IRSB *block, const struct operand *operand, uint64_t next);
void emit_put(IRSB *block, size_t offset, IRExpr *value);

void emit_add(IRSB *block, enum tally tally, IRExpr *amount);

/* A NULL guard means always. */
void emit_call(IRSB *block, IRDirty *call, IRExpr *guard);
/* Of a function that returns a uint64_t. */
IRExpr *emit_result(IRSB *block, IRDirty *call);
/* Declares that the function takes struct registers, and may change them. */
IRDirty *emit_with_registers(IRDirty *call);

void emit_exit(IRSB *block, IRExpr *guard, IRJumpKind kind, uint64_t target);
/* If the function, which takes struct registers, does not return 0. */
void emit_exit_if(IRSB *block, IRDirty *call, IRJumpKind kind, uint64_t target);

#endif
