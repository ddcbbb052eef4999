/* A whole operand is declared to Valgrind, and so is counted like any other access. Which lanes a
 * mask selects is known only when the instruction runs, so a helper counts those. */
#include "native.h"

#include "blame.h"
#include "cache.h"
#include "host_mxcsr.h"
#include "machine.h"
#include "stub.h"
#include "vector_state.h"
#include "x87.h"

/* A helper takes six words at most. */
union lanes {
    struct {
        struct reach reach;
        uint8_t index_register;
        bool stores;
    };
    uint64_t word;
};

_Static_assert(sizeof(union lanes) == sizeof(uint64_t), "it is passed as one word");

static void count_lanes(const struct registers *registers, uint64_t word, uint64_t address,
                        uint64_t mask, uint64_t instruction)
{
    const union lanes lanes = {.word = word};
    struct access accesses[LANES_MAX];
    union vector indices;

    if (lanes.reach.masking == SCATTERED) {
        const uint8_t *all = (const uint8_t *)registers;

        __builtin_memcpy(&indices, all + vector_offset(lanes.index_register), sizeof(U256));
        __builtin_memcpy((U256 *)&indices + 1, all + upper_offset(lanes.index_register),
                         sizeof(U256));
    }

    const uint32_t count = reach_accesses(lanes.reach, address, mask, &indices, accesses);
    for (const struct access *each = accesses; each < accesses + count; each++) {
        if (machine.settings.audit[0])
            (lanes.stores ? cache_store_audited : cache_load_audited)(each->address, each->bytes,
                                                                      instruction);
        else
            (lanes.stores ? cache_store : cache_load)(each->address, each->bytes);
        if (machine.settings.blame[0])
            blame_access(instruction, each->address, each->bytes);
    }
}

/* AVX2's gathers take theirs from the top bit of each element of a vector. */
static IRExpr *emit_mask(IRSB *block, const struct form *form, const struct encoding *e)
{
    IRExpr *mask = emit_constant(0);

    if (e->scheme == EVEX)
        return emit_register(block, mask_offset(e->mask));
    for (uint32_t lane = form->lanes[e->length]; lane; lane--) {
        IRExpr *top =
            IRExpr_Get((Int)(vector_offset(e->vvvv) + lane * form->element_bytes - 1), Ity_I8);

        mask = IRExpr_Binop(
            Iop_Or64, IRExpr_Binop(Iop_Shl64, mask, IRExpr_Const(IRConst_U8(1))),
            IRExpr_Binop(Iop_Shr64, IRExpr_Unop(Iop_8Uto64, top), IRExpr_Const(IRConst_U8(7))));
    }
    return emit_value(block, Ity_I64, mask);
}

static uint64_t arithmetic_flags(const struct registers *registers)
{
    return LibVEX_GuestAMD64_get_rflags(&registers->vex) & ARITHMETIC_FLAGS;
}

static IRExpr *emit_argument(IRSB *block, uint64_t address, const struct form *form,
                             const struct encoding *e)
{
    const struct operand operand = form_operand(form, e);

    if (form->traits & READS_FLAGS)
        return emit_result(block, NATIVE_CALL(arithmetic_flags, mkIRExprVec_1(IRExpr_GSPTR())));
    return e->is_register ? emit_constant(0)
                          : emit_address(block, &operand, address + form_length(form, e));
}

static void clear_upper_halves(IRSB *block, const struct form *form, const struct encoding *e)
{
    if (form->reg == V_OUT)
        vector_state_clear_upper(block, e->reg);
    if (form->vvvv == V_OUT)
        vector_state_clear_upper(block, e->vvvv);
    if (form->rm == V_OUT && e->is_register)
        vector_state_clear_upper(block, e->rm);
}

void native_emit(IRSB *block, uint64_t address, const struct form *form, const struct encoding *e)
{
    const union lanes lanes = {{form_reach(form, e), e->vector_index, form->traits & STORES}};
    const bool has_access = !e->is_register && lanes.reach.bytes;
    const bool has_lanes = has_access && lanes.reach.masking != WHOLE;
    IRExpr *memory = emit_argument(block, address, form, e);
    /* A gather clears its mask. */
    IRExpr *mask = has_lanes ? emit_mask(block, form, e) : NULL;
    IRDirty *call = NATIVE_CALL(stub_for(form, e), mkIRExprVec_2(IRExpr_GSPTR(), memory));

    if (form->traits & USES_MXCSR)
        host_mxcsr_request(block);
    if (form->extension == ISA_X87)
        x87_request(block);
    if (has_access && !has_lanes) {
        call->mFx = lanes.stores ? Ifx_Write : Ifx_Read;
        call->mAddr = memory;
        call->mSize = lanes.reach.bytes;
    }
    emit_call(block, call, NULL);
    if (has_lanes)
        emit_call(block,
                  NATIVE_CALL(count_lanes, mkIRExprVec_5(IRExpr_GSPTR(), emit_constant(lanes.word),
                                                         memory, mask, emit_constant(address))),
                  NULL);
    if (e->scheme == VEX)
        clear_upper_halves(block, form, e);
}
