/* Appends flat intermediate code to a block. Every expression given or returned is an atom. */
#ifndef VPMU_EMIT_H
#define VPMU_EMIT_H

#include "core.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_tooliface.h"

#include "opcode.h"

#define GUEST_OFFSET(name) offsetof(VexGuestAMD64State, guest_##name)

/* A call of a C function, not yet appended. */
#define CALL_OF(function, arguments) unsafeIRDirty_0_N(0, #function, function, arguments)

IRExpr *emit_constant(uint64_t value);
IRExpr *emit_value(IRSB *block, IRType type, IRExpr *expression);
IRExpr *emit_register(IRSB *block, size_t offset);
IRExpr *emit_address(IRSB *block, const struct operand *operand);

void emit_add(IRSB *block, enum tally tally, IRExpr *amount);

/* A NULL guard means always. */
void emit_call(IRSB *block, IRDirty *call, IRExpr *guard);

#endif
