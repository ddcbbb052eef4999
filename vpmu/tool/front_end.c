/* Turns into intermediate code what Valgrind's decoder refuses, or gets wrong. The linker sends
 * Valgrind's calls of that decoder here, one instruction at a time. Unlike instrument.c, a front
 * end may emit nested expressions. */
#include "native.h"
#include "opcode.h"
#include "rare.h"
#include "save_area.h"
#include "translator.h"
#include "vector_state.h"
#include "x87.h"

translator_function __wrap_disInstr_AMD64;

/* Valgrind writes the upper half of each register that a VEX instruction changes. */
static void clear_upper_halves(IRSB *block, Int first)
{
    IRStmt *sets_rip = block->stmts[--block->stmts_used];
    uint32_t written = 0;

    for (Int i = first; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        const size_t offset = statement->Ist.Put.offset - vector_offset(0);

        if (statement->tag == Ist_Put && offset < YMM_REGISTERS * sizeof(U256))
            written |= 1U << offset / sizeof(U256);
    }
    for (; written; written &= written - 1)
        vector_state_clear_upper(block, __builtin_ctz(written));
    addStmtToIRSB(block, sets_rip);
}

static uint32_t emit_native(const struct instruction *in, const struct form *form)
{
    const struct encoding *e = &in->encoding;
    const uint32_t length = form_length(form, e);

    native_emit(in->block, in->address, form, e);
    if (form_is_avx512(form, e) && !vector_state_is_wide())
        vector_state_become_wide(in->block, in->address + length);
    return length;
}

/* clflushopt and clwb run too, so that a bad address faults. */
static bool can_run(const struct form *form, const struct encoding *e)
{
    return form && form_lacks(form, e) == ISA_COUNT &&
           (!(form->traits & SPECIAL) || form->extension == ISA_CLFLUSHOPT ||
            form->extension == ISA_CLWB);
}

/* Valgrind must not run one that the table lacks, since it has other registers. */
static bool is_x87(const struct encoding *e)
{
    return e->map == MAP_ONE_BYTE && e->code >= X87_FIRST && e->code <= X87_LAST;
}

/* With length 0 it is refused. It then claims all the bytes that it might have, so that Valgrind
 * notices if the program overwrites them. */
static struct decoder_result go_on(const struct instruction *in, uint32_t length)
{
    emit_put(in->block, GUEST_OFFSET(RIP), emit_constant(in->address + length));
    return length ? (struct decoder_result){length, CONTINUES, NO_HINT, Ijk_INVALID}
                  : (struct decoder_result){in->encoding.available, STOPS, NO_HINT, Ijk_NoDecode};
}

struct decoder_result __wrap_disInstr_AMD64(IRSB *block, const UChar *code, Long offset,
                                            Addr address, VexArch guest, const VexArchInfo *info,
                                            const VexAbiInfo *conventions, VexEndness order,
                                            Bool complains)
{
    struct instruction in = {block, address, info, conventions, .encoding = {.available = 0}};
    const struct encoding *e = &in.encoding;
    const Int first = block->stmts_used;

    (void)guest, (void)order, (void)complains;
    opcode_read(&in.encoding, address);

    const struct form *form = form_of(e);
    const bool is_beyond = form && !extension_is_valgrinds(form->extension);
    if (is_beyond && form_lacks(form, e) != ISA_COUNT)
        return go_on(&in, 0);
    if (can_run(form, e) && (is_beyond || form_overrides_valgrind(form) ||
                             (form->traits & USES_MXCSR && vector_state_needs_mxcsr())))
        return go_on(&in, emit_native(&in, form));

    uint32_t length = save_area_emit(&in, form);
    if (!length)
        length = rare_emit(&in);
    if (!length)
        length = x87_emit(&in);
    if (length || is_beyond || is_x87(e))
        return go_on(&in, length);

    const struct decoder_result result = translator_run(&in, code + offset);
    if (!result.length)
        return go_on(&in, can_run(form, e) ? emit_native(&in, form) : 0);
    if (e->scheme == VEX && vector_state_is_wide())
        clear_upper_halves(block, first);
    return result;
}
