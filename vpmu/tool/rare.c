/* Registers change only after the last access, so that an instruction can restart after a fault. */
#include "rare.h"

#define ENTER_LEVELS 32

enum one_byte_code {
    LEA = 0x8d,
    MOVS = 0xa4, /* each of these four is for bytes; the next code is for the wider sizes */
    CMPS = 0xa6,
    STOS = 0xaa,
    LODS = 0xac,
    ENTER = 0xc8,
    XLAT = 0xd7
};

static IRExpr *general(const struct instruction *in, enum general number)
{
    return emit_register(in->block, general_offset(number));
}

static IRExpr *plus(IRExpr *value, int64_t amount)
{
    return IRExpr_Binop(Iop_Add64, value, emit_constant(amount));
}

static IRExpr *load(const struct instruction *in, IRType type, IRExpr *address)
{
    return emit_value(in->block, type, IRExpr_Load(Iend_LE, type, address));
}

static void store(const struct instruction *in, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(in->block, IRStmt_Store(Iend_LE, address, value));
}

/* An implicit operand, under the instruction's prefixes. */
static IRExpr *address_in(const struct instruction *in, enum general base, IRExpr *offset)
{
    const struct operand operand = {base, NO_REGISTER,
                                    .segment_prefix = in->encoding.operand.segment_prefix};

    return IRExpr_Binop(Iop_Add64, emit_address(in->block, &operand, 0), offset);
}

static uint32_t emit_lea_of_16_bits(const struct instruction *in)
{
    const struct encoding *e = &in->encoding;
    struct operand operand = e->operand;

    operand.segment_prefix = 0;
    emit_put(
        in->block, general_offset(e->reg),
        IRExpr_Unop(Iop_64to16, emit_address(in->block, &operand, in->address + e->operand_end)));
    return e->operand_end;
}

static uint32_t emit_xlat(const struct instruction *in)
{
    IRExpr *al = IRExpr_Unop(Iop_8Uto64, IRExpr_Get(GUEST_OFFSET(RAX), Ity_I8));

    emit_put(in->block, GUEST_OFFSET(RAX), load(in, Ity_I8, address_in(in, RBX, al)));
    return in->encoding.code_end;
}

/* With a level above 0, it copies the pointers to the outer frames. */
static uint32_t emit_enter(const struct instruction *in)
{
    const uint8_t *immediates = in->encoding.bytes + in->encoding.code_end;
    const int64_t bytes = immediates[0] | immediates[1] << 8, level = immediates[2] % ENTER_LEVELS;
    IRExpr *outer = general(in, RBP);
    IRExpr *frame = emit_value(in->block, Ity_I64, plus(general(in, RSP), -8));

    store(in, frame, outer);
    for (int64_t i = 1; i <= level; i++)
        store(in, plus(frame, -8 * i), i < level ? load(in, Ity_I64, plus(outer, -8 * i)) : frame);
    emit_put(in->block, GUEST_OFFSET(RBP), frame);
    emit_put(in->block, GUEST_OFFSET(RSP), plus(frame, -8 * level - bytes));
    return in->encoding.code_end + 3;
}

/* Valgrind's own cmp sets the flags, with the values in two borrowed registers. */
static void emit_compare(const struct instruction *in, IRExpr *source, IRExpr *target)
{
    const struct encoding *e = &in->encoding;
    const uint8_t cmp[INSTRUCTION_BYTES_MAX] = {PREFIX_OPERAND_SIZE, PREFIX_REX | e->w << 3,
                                                0x38 | e->code % 2, 0xd0}; /* cmp %rdx, %rax */
    IRExpr *rax = general(in, RAX), *rdx = general(in, RDX);

    emit_put(in->block, GUEST_OFFSET(RAX), source);
    emit_put(in->block, GUEST_OFFSET(RDX), target);
    translator_emit_part(in, cmp + !(e->has_operand_size && e->code % 2));
    emit_put(in->block, GUEST_OFFSET(RAX), rax);
    emit_put(in->block, GUEST_OFFSET(RDX), rdx);
}

static void advance(const struct instruction *in, enum general pointer, uint64_t bytes)
{
    IRExpr *direction = emit_register(in->block, GUEST_OFFSET(DFLAG)); /* 1 or -1 */

    emit_put(in->block, general_offset(pointer),
             IRExpr_Binop(Iop_Add64, general(in, pointer),
                          IRExpr_Binop(Iop_Mul64, direction, emit_constant(bytes))));
}

/* One round. Gives whether a repeat goes on. */
static IRExpr *emit_string_round(const struct instruction *in)
{
    const struct encoding *e = &in->encoding;
    const enum one_byte_code code = e->code & ~1;
    const uint32_t bytes = e->code % 2 == 0 ? 1 : e->w ? 8 : e->has_operand_size ? 2 : 4;
    const IRType type = integerIRTypeOfSize((Int)bytes);
    IRExpr *goes_on = IRExpr_Const(IRConst_U1(True));
    IRExpr *source = code == STOS ? IRExpr_Get(GUEST_OFFSET(RAX), type)
                                  : load(in, type, address_in(in, RSI, emit_constant(0)));

    if (code == CMPS) {
        IRExpr *target = load(in, type, general(in, RDI));

        emit_compare(in, source, target);
        goes_on = IRExpr_Binop(Iop_CmpNE8 + __builtin_ctz(bytes), source, target);
    } else if (code == LODS) {
        emit_put(in->block, GUEST_OFFSET(RAX),
                 bytes == 4 ? IRExpr_Unop(Iop_32Uto64, source) : source);
    } else {
        store(in, general(in, RDI), source);
    }
    if (code != STOS)
        advance(in, RSI, bytes);
    if (code != LODS)
        advance(in, RDI, bytes);
    return goes_on;
}

/* As Valgrind does it, each round of a repeat jumps back to the instruction. */
static uint32_t emit_string(const struct instruction *in)
{
    const struct encoding *e = &in->encoding;

    if (e->implied < IMPLIED_F3) {
        emit_string_round(in);
        return e->code_end;
    }

    IRExpr *count = general(in, RCX);
    emit_exit(in->block, IRExpr_Binop(Iop_CmpEQ64, count, emit_constant(0)), Ijk_Boring,
              in->address + e->code_end);

    IRExpr *goes_on = emit_string_round(in);
    emit_put(in->block, GUEST_OFFSET(RCX), plus(count, -1));
    emit_exit(in->block, goes_on, Ijk_Boring, in->address);
    return e->code_end;
}

uint32_t rare_emit(const struct instruction *in)
{
    const struct encoding *e = &in->encoding;

    if (e->scheme != LEGACY || e->is_unusual)
        return 0;
    /* prefetchwt1, of which instrument.c does all that there is to do */
    if (e->map == MAP_0F && e->code == 0x0d && !e->is_register && e->reg % 8 == 2)
        return e->operand_end;
    if (e->map != MAP_ONE_BYTE)
        return 0;
    if (e->code == LEA)
        return e->has_operand_size && !e->w && !e->is_register ? emit_lea_of_16_bits(in) : 0;
    if (e->code == ENTER)
        return e->has_operand_size ? 0 : emit_enter(in);
    if (e->operand.has_32_bits)
        return 0;
    switch (e->code) {
    case XLAT:
        return emit_xlat(in);
    case MOVS ... MOVS + 1:
    case STOS ... STOS + 1:
        return e->implied == IMPLIED_F2 ? emit_string(in) : 0;
    case CMPS ... CMPS + 1:
        return e->implied != IMPLIED_F3 ? emit_string(in) : 0;
    case LODS ... LODS + 1: /* Valgrind ignores its repeat */
        return e->implied >= IMPLIED_F3 ? emit_string(in) : 0;
    default:
        return 0;
    }
}
