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

static IRExpr *numbered_register(IRSB *block, int32_t number)
{
    return emit_register(block, general_offset(number));
}

IRExpr *emit_address(IRSB *block, const struct operand *operand, uint64_t next)
{
    IRExpr *address = emit_constant(operand->displacement + (operand->is_relative ? next : 0));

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

void emit_put(IRSB *block, size_t offset, IRExpr *value)
{
    addStmtToIRSB(block, IRStmt_Put((Int)offset, value));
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

IRExpr *emit_result(IRSB *block, IRDirty *call)
{
    call->tmp = newIRTemp(block->tyenv, Ity_I64);
    emit_call(block, call, NULL);
    return IRExpr_RdTmp(call->tmp);
}

IRDirty *emit_with_registers(IRDirty *call)
{
    call->nFxState = 1;
    VG_(memset)(call->fxState, 0, sizeof call->fxState);
    call->fxState[0].fx = Ifx_Modify;
    call->fxState[0].offset = GUEST_OFFSET(RAX);
    call->fxState[0].size = sizeof(struct registers) - GUEST_OFFSET(RAX);
    return call;
}

void emit_exit(IRSB *block, IRExpr *guard, IRJumpKind kind, uint64_t target)
{
    addStmtToIRSB(block, IRStmt_Exit(emit_value(block, Ity_I1, guard), kind, IRConst_U64(target),
                                     GUEST_OFFSET(RIP)));
}

void emit_exit_if(IRSB *block, IRDirty *call, IRJumpKind kind, uint64_t target)
{
    IRExpr *result = emit_result(block, emit_with_registers(call));

    emit_exit(block, IRExpr_Binop(Iop_CmpNE64, result, emit_constant(0)), kind, target);
}
