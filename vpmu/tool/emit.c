/* Small builders over VEX's constructors. */
#include "emit.h"

IRExpr *emit_constant(uint64_t value)
{
    return IRExpr_Const(IRConst_U64(value));
}

IRExpr *emit_value(IRSB *block, IRType type, IRExpr *expression)
{
    const IRTemp temporary = newIRTemp(block->tyenv, type);

    addStmtToIRSB(block, IRStmt_WrTmp(temporary, expression));
    return IRExpr_RdTmp(temporary);
}

IRExpr *emit_register(IRSB *block, size_t offset)
{
    return emit_value(block, Ity_I64, IRExpr_Get((Int)offset, Ity_I64));
}

static IRExpr *binary(IRSB *block, IROp operation, IRExpr *left, IRExpr *right)
{
    return emit_value(block, Ity_I64, IRExpr_Binop(operation, left, right));
}

/* The guest state holds the general registers in the order of their encoding. */
static IRExpr *numbered_register(IRSB *block, int32_t number)
{
    return emit_register(block, GUEST_OFFSET(RAX) + number * sizeof(uint64_t));
}

IRExpr *emit_address(IRSB *block, const struct operand *operand)
{
    IRExpr *address = emit_constant(operand->displacement);

    if (operand->base != NO_REGISTER)
        address = binary(block, Iop_Add64, address, numbered_register(block, operand->base));
    if (operand->index != NO_REGISTER)
        address = binary(block, Iop_Add64, address,
                         binary(block, Iop_Shl64, numbered_register(block, operand->index),
                                IRExpr_Const(IRConst_U8(operand->scale_shift))));
    if (operand->has_32_bits)
        address = binary(block, Iop_And64, address, emit_constant(UINT32_MAX));
    if (operand->segment_prefix)
        address = binary(block, Iop_Add64, address,
                         emit_register(block, operand->segment_prefix == PREFIX_FS
                                                  ? GUEST_OFFSET(FS_CONST)
                                                  : GUEST_OFFSET(GS_CONST)));
    return address;
}

void emit_add(IRSB *block, enum tally tally, IRExpr *amount)
{
    IRExpr *place = emit_constant((uint64_t)&totals.of[tally]);
    IRExpr *old = emit_value(block, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, place));

    addStmtToIRSB(block, IRStmt_Store(Iend_LE, place, binary(block, Iop_Add64, old, amount)));
}

void emit_call(IRSB *block, IRDirty *call, IRExpr *guard)
{
    if (guard)
        call->guard = guard;
    addStmtToIRSB(block, IRStmt_Dirty(call));
}
