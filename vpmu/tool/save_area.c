/* A program sizes its area by CPUID, which shows no AVX-512, so those registers do not fit. They
 * stay in the tool, one copy for each address, and the area's reserved bytes get a reference. */
#include "save_area.h"

#include "pub_tool_oset.h"

#include "refusal.h"
#include "vector_state.h"
#include "x87.h"

#define REFERENCE_MAGIC 0x7866323135787661
#define MXCSR_RESERVED 0xffff0000

/* After 0F, and with memory. ModRM's reg field tells the instructions apart. */
#define CODE_STATE 0xae

enum state_instruction {
    FXSAVE,
    FXRSTOR,
    LDMXCSR,
    STMXCSR,
    XSAVE,
    XRSTOR
};

enum component {
    X87 = 1 << 0,
    SSE = 1 << 1,
    AVX = 1 << 2,
    MASKS = 1 << 5,
    UPPER = 1 << 6,
    HIGH = 1 << 7,
    WIDE = MASKS | UPPER | HIGH
};

struct reference {
    uint64_t magic, area, serial;
    uint64_t components; /* what the header had after the save */
};

struct area {
    struct x87_registers x87;
    uint8_t xmm[256];
    struct reference reference;
    uint8_t unused[64];
    uint64_t components, compaction;
};

_Static_assert(offsetof(struct area, reference) == 416 && offsetof(struct area, components) == 512,
               "Intel's layout");

struct copy {
    uint64_t area, serial;
    struct wide_registers wide;
};

static OSet *copies; /* by area */
static const struct wide_registers initial;

/* A program that asks for all that xgetbv shows would, on the host, have asked for AVX-512 too. */
static uint32_t requested(const struct registers *registers, bool is_legacy)
{
    const uint8_t low = registers->vex.guest_RAX;

    return is_legacy ? X87 | SSE : low == (X87 | SSE | AVX) ? low | WIDE : low;
}

static void copy_components(struct wide_registers *to, const struct wide_registers *from,
                            uint32_t components)
{
    if (components & MASKS)
        VG_(memmove)(to->masks, from->masks, sizeof to->masks);
    if (components & UPPER)
        VG_(memmove)(to->upper, from->upper, sizeof to->upper);
    if (components & HIGH)
        VG_(memmove)(to->high, from->high, sizeof to->high);
}

/* NULL if a later save to the same address has replaced them. A program that has cleared the
 * header wants the initial state. */
static const struct wide_registers *saved_in(const struct area *area)
{
    const struct reference *reference = &area->reference;

    if (reference->magic != REFERENCE_MAGIC || (reference->components && !area->components))
        return &initial;

    const struct copy *copy = copies ? VG_(OSetGen_Lookup)(copies, &reference->area) : NULL;
    return copy && copy->serial == reference->serial ? &copy->wide : NULL;
}

static void save_wide(const struct registers *registers, struct area *area, uint32_t components)
{
    static uint64_t serials;
    const uint64_t address = (uint64_t)area;
    const struct wide_registers *earlier = saved_in(area);

    if (!copies)
        copies = VG_(OSetGen_Create)(0, NULL, VG_(malloc), "vpmu.xsave", VG_(free));

    struct copy *copy = VG_(OSetGen_Lookup)(copies, &address);
    if (!copy) {
        copy = VG_(OSetGen_AllocNode)(copies, sizeof *copy);
        copy->area = address;
        VG_(OSetGen_Insert)(copies, copy);
    }
    copy_components(&copy->wide, earlier ? earlier : &initial, ~components);
    copy_components(&copy->wide, &registers->wide, components);
    copy->serial = ++serials;
    area->reference = (struct reference){REFERENCE_MAGIC, address, serials, area->components};
}

static void save(struct registers *registers, struct area *area, uint64_t is_legacy)
{
    const uint32_t components = requested(registers, is_legacy);

    if (components & X87)
        x87_save(registers, &area->x87);
    if (components & (SSE | AVX))
        area->x87.mxcsr = registers->mxcsr;
    if (components & WIDE && vector_state_is_wide())
        save_wide(registers, area, components);
}

/* Gives whether it failed. */
static uint64_t restore_wide(struct registers *registers, const struct area *area, uint64_t address)
{
    const uint32_t components = requested(registers, false);
    const struct wide_registers *saved = components & WIDE ? saved_in(area) : &initial;

    if (saved)
        copy_components(&registers->wide, saved, components);
    else
        refusal_note(address, REFUSED_MOVED_AREA, ISA_COUNT);
    return !saved;
}

/* Gives the MXCSR to load. */
static uint64_t restore(struct registers *registers, const struct area *area, uint64_t is_legacy)
{
    const uint32_t components = requested(registers, is_legacy);

    if (components & X87)
        x87_restore(registers, is_legacy || area->components & X87 ? &area->x87 : &x87_initial);
    return components & (SSE | AVX) ? area->x87.mxcsr : registers->mxcsr;
}

static void clear_header(struct area *area)
{
    area->components = area->compaction = 0;
}

static void finish_restore(const struct instruction *in, IRExpr *area, bool is_legacy,
                           uint64_t next)
{
    IRDirty *mxcsr =
        CALL_OF(restore, mkIRExprVec_3(IRExpr_GSPTR(), area, emit_constant(is_legacy)));

    if (!is_legacy && vector_state_is_wide())
        emit_exit_if(
            in->block,
            CALL_OF(restore_wide, mkIRExprVec_3(IRExpr_GSPTR(), area, emit_constant(in->address))),
            Ijk_NoDecode, in->address);
    vector_state_load_mxcsr(in->block, emit_result(in->block, emit_with_registers(mxcsr)), true,
                            next);
}

static void emit_ldmxcsr(const struct instruction *in, IRExpr *memory, uint64_t next)
{
    IRSB *block = in->block;
    IRExpr *value =
        emit_value(block, Ity_I64, IRExpr_Unop(Iop_32Uto64, IRExpr_Load(Iend_LE, Ity_I32, memory)));

    emit_exit(block,
              IRExpr_Binop(Iop_CmpNE64, emit_constant(0),
                           IRExpr_Binop(Iop_And64, value, emit_constant(MXCSR_RESERVED))),
              Ijk_SigSEGV, in->address);
    vector_state_load_mxcsr(block, value, false, next);
}

/* xsaveopt and xsavec run as xsave. With no component above AVX, xsavec has the same layout. */
uint32_t save_area_emit(const struct instruction *in, const struct form *form)
{
    struct encoding e = in->encoding;
    const bool is_xsave =
        form && (form->extension == ISA_XSAVEOPT || form->extension == ISA_XSAVEC);
    const enum state_instruction which = is_xsave ? XSAVE : e.reg % 8;
    const uint64_t next = in->address + e.operand_end;

    if (e.map != MAP_0F || (e.code != CODE_STATE && !is_xsave) || e.is_register || e.implied ||
        e.is_unusual || which > XRSTOR || e.scheme == EVEX ||
        (e.scheme == VEX && (e.length || e.vvvv || (which != LDMXCSR && which != STMXCSR))))
        return 0;

    IRExpr *memory = emit_address(in->block, &e.operand, next);
    if (which == LDMXCSR) {
        emit_ldmxcsr(in, memory, next);
    } else if (which == STMXCSR) {
        addStmtToIRSB(in->block,
                      IRStmt_Store(Iend_LE, memory, IRExpr_Get(REGISTERS_OFFSET(mxcsr), Ity_I32)));
    } else {
        if (e.code != CODE_STATE)
            emit_call(in->block, CALL_OF(clear_header, mkIRExprVec_1(memory)), NULL);
        e.bytes[e.code_end - 1] = CODE_STATE;
        e.bytes[e.code_end] = (e.bytes[e.code_end] & ~(7 << 3)) | which << 3;
        if (!translator_emit_part(in, e.bytes))
            return 0;
        if (which == FXSAVE || which == XSAVE)
            emit_call(
                in->block,
                emit_with_registers(CALL_OF(
                    save, mkIRExprVec_3(IRExpr_GSPTR(), memory, emit_constant(which == FXSAVE)))),
                NULL);
        else
            finish_restore(in, memory, which == FXRSTOR, next);
    }
    return e.operand_end;
}
