/* Each change of mode discards all translations, so that they are made again for the new one. */
#include "vector_state.h"

#include "pub_tool_machine.h"

#define MXCSR_FLAGS 0x3f /* of the six exceptions */
#define MXCSR_ROUNDING_SHIFT 13
#define MXCSR_ROUNDING (3 << MXCSR_ROUNDING_SHIFT)
#define FIRST_SHADOW 1
#define MXCSR_IN_SHADOW (REGISTERS_OFFSET(mxcsr) - sizeof(VexGuestAMD64State))

static bool is_wide, has_set_mxcsr;

uint32_t vector_state_mxcsr(ThreadId thread)
{
    uint32_t mxcsr;

    VG_(get_shadow_regs_area)(thread, (UChar *)&mxcsr, FIRST_SHADOW, MXCSR_IN_SHADOW, sizeof mxcsr);
    return mxcsr;
}

void vector_state_set_mxcsr(ThreadId thread, uint32_t mxcsr)
{
    const uint64_t mode = (mxcsr & MXCSR_ROUNDING) >> MXCSR_ROUNDING_SHIFT;

    VG_(set_shadow_regs_area)(thread, FIRST_SHADOW, MXCSR_IN_SHADOW, sizeof mxcsr, (UChar *)&mxcsr);
    VG_(set_shadow_regs_area)(thread, 0, GUEST_OFFSET(SSEROUND), sizeof mode, (const UChar *)&mode);
}

bool vector_state_is_wide(void)
{
    return is_wide;
}

bool vector_state_needs_mxcsr(void)
{
    return is_wide || has_set_mxcsr;
}

/* The helpers give whether the mode has changed. */
static uint64_t change_mode(struct registers *registers, bool *mode)
{
    if (*mode)
        return false;
    *mode = true;
    registers->vex.guest_CMSTART = PAGE_BYTES;
    registers->vex.guest_CMLEN = UINT64_MAX - PAGE_BYTES;
    return true;
}

static uint64_t become_wide(struct registers *registers)
{
    return change_mode(registers, &is_wide);
}

static uint64_t load_mxcsr(struct registers *registers, uint64_t value, uint64_t is_restored)
{
    registers->mxcsr = (uint16_t)value;
    registers->vex.guest_SSEROUND = (value & MXCSR_ROUNDING) >> MXCSR_ROUNDING_SHIFT;
    return (!is_restored || (registers->mxcsr & ~MXCSR_FLAGS) != MXCSR_DEFAULT) &&
           change_mode(registers, &has_set_mxcsr);
}

void vector_state_become_wide(IRSB *block, uint64_t next)
{
    emit_exit_if(block, CALL_OF(become_wide, mkIRExprVec_1(IRExpr_GSPTR())), Ijk_InvalICache, next);
}

void vector_state_load_mxcsr(IRSB *block, IRExpr *value, bool is_restored, uint64_t next)
{
    IRExpr **arguments = mkIRExprVec_3(IRExpr_GSPTR(), value, emit_constant(is_restored));

    emit_exit_if(block, CALL_OF(load_mxcsr, arguments), Ijk_InvalICache, next);
}

void vector_state_clear_upper(IRSB *block, uint32_t number)
{
    if (is_wide)
        emit_put(block, upper_offset(number), IRExpr_Const(IRConst_V256(0)));
}
