/* The tool's helpers run under either, so they must use no floating point. */
#include "host_mxcsr.h"

static bool host_has_guests;

static void take_guests(const struct registers *registers)
{
    __builtin_ia32_ldmxcsr(registers->mxcsr);
    host_has_guests = true;
}

static void take_default(struct registers *registers)
{
    registers->mxcsr = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(MXCSR_DEFAULT);
    host_has_guests = false;
}

void host_mxcsr_request(IRSB *block)
{
    emit_call(block, emit_with_registers(CALL_OF(take_guests, mkIRExprVec_1(IRExpr_GSPTR()))),
              NULL);
}

static void emit_default(IRSB *block, IRExpr *guard)
{
    emit_call(block, emit_with_registers(CALL_OF(take_default, mkIRExprVec_1(IRExpr_GSPTR()))),
              guard);
}

/* Valgrind converts MMX's integers with SSE; and the guest's exception flags must be in their place
 * before anything reads them. */
static bool needs_default(const IRSB *block, const IRStmt *statement)
{
    if (statement->tag == Ist_Dirty)
        return VG_(strcmp)(statement->Ist.Dirty.details->cee->name, NATIVE_CALL_NAME) != 0;
    if (statement->tag != Ist_WrTmp)
        return false;

    const IRExpr *data = statement->Ist.WrTmp.data;
    const IRType type = typeOfIRExpr(block->tyenv, data);
    return type == Ity_F32 || type == Ity_F64 ||
           (data->tag == Iex_Get && data->Iex.Get.offset == REGISTERS_OFFSET(mxcsr));
}

bool host_mxcsr_prepare(IRSB *out, const IRStmt *statement, bool *is_guests)
{
    const bool was_guests = *is_guests;

    if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->cee->addr == take_guests) {
        *is_guests = true;
        return !was_guests;
    }
    if (was_guests && statement->tag == Ist_Exit) {
        emit_default(out, statement->Ist.Exit.guard);
    } else if (was_guests && needs_default(out, statement)) {
        emit_default(out, NULL);
        *is_guests = false;
    }
    return true;
}

void host_mxcsr_finish_block(IRSB *out, bool is_guests)
{
    if (is_guests)
        emit_default(out, NULL);
}

uint32_t host_mxcsr_recover(const struct vki_ucontext *context, uint32_t saved)
{
    const bool was_guests = host_has_guests;

    host_has_guests = false;
    return was_guests ? context->uc_mcontext.fpstate->mxcsr : saved;
}
