/* Valgrind keeps x87's registers as doubles. */
#include "x87.h"

#define STACK_DEPTH 8
#define CONTROL_OF_VALGRIND 0x27f
#define CONTROL_ROUNDING_SHIFT 10
#define STATUS_C0 (1 << 8)
#define STATUS_C2 (1 << 10)
#define STATUS_C3 (1 << 14)

struct decimal {
    uint8_t bytes[10];
};

/* An empty register reads as NaN. */
static double top_of(const VexGuestAMD64State *x87)
{
    const uint32_t top = x87->guest_FTOP % STACK_DEPTH;
    double value = __builtin_nan("");

    if (x87->guest_FPTAG[top])
        __builtin_memcpy(&value, &x87->guest_FPREG[top], sizeof value);
    return value;
}

static void pop(VexGuestAMD64State *x87)
{
    x87->guest_FPTAG[x87->guest_FTOP++ % STACK_DEPTH] = 0;
}

static void load_decimal(VexGuestAMD64State *x87, const struct decimal *decimal)
{
    const struct decimal copy = *decimal;
    const uint32_t top = (x87->guest_FTOP - 1) % STACK_DEPTH;

    __asm__ volatile("fbld %1; fstpl %0" : "=m"(x87->guest_FPREG[top]) : "m"(copy) : "memory");
    x87->guest_FPTAG[top] = 1;
    x87->guest_FTOP--;
}

static void store_decimal(VexGuestAMD64State *x87, volatile struct decimal *decimal)
{
    const uint16_t usual = CONTROL_OF_VALGRIND;
    const uint16_t guests = usual | (x87->guest_FPROUND & 3) << CONTROL_ROUNDING_SHIFT;
    const double value = top_of(x87);
    struct decimal result;

    __asm__("fldcw %1; fldl %2; fbstp %0; fldcw %3"
            : "=m"(result)
            : "m"(guests), "m"(value), "m"(usual));
    *decimal = result;
    __asm__ volatile("" ::: "memory"); /* a fault must come before the pop */
    pop(x87);
}

static void compare(VexGuestAMD64State *x87, int64_t integer, uint64_t pops)
{
    const double top = top_of(x87), other = (double)integer;

    x87->guest_FC3210 = top > other    ? 0
                        : top < other  ? STATUS_C0
                        : top == other ? STATUS_C3
                                       : STATUS_C0 | STATUS_C2 | STATUS_C3;
    if (pops)
        pop(x87);
}

static void emit_compare(IRSB *block, IRExpr *integer, bool pops)
{
    IRExpr **arguments = mkIRExprVec_3(IRExpr_GSPTR(), integer, emit_constant(pops));

    emit_call(block, emit_with_registers(CALL_OF(compare, arguments)), NULL);
}

static void emit_decimal(IRSB *block, IRExpr *memory, bool stores)
{
    IRExpr **arguments = mkIRExprVec_2(IRExpr_GSPTR(), memory);
    IRDirty *call = stores ? CALL_OF(store_decimal, arguments) : CALL_OF(load_decimal, arguments);

    call->mFx = stores ? Ifx_Write : Ifx_Read;
    call->mAddr = memory;
    call->mSize = sizeof(struct decimal);
    emit_call(block, emit_with_registers(call), NULL);
}

uint32_t x87_emit(const struct instruction *in)
{
    const struct encoding *e = &in->encoding;
    const uint8_t reg = e->reg % 8, modrm = e->bytes[e->code_end];
    const bool is_ficom = (e->code == 0xda || e->code == 0xde) && (reg == 2 || reg == 3);
    const bool is_decimal = e->code == 0xdf && (reg == 4 || reg == 6);

    if (e->code == 0xd9 && modrm == 0xd0) /* fnop */
        return e->operand_end;
    if (e->code == 0xd9 && modrm == 0xe4) { /* ftst */
        emit_compare(in->block, emit_constant(0), false);
        return e->operand_end;
    }
    if (e->is_register || !(is_ficom || is_decimal))
        return 0;

    IRExpr *memory = emit_address(in->block, &e->operand, in->address + e->operand_end);
    if (is_decimal)
        emit_decimal(in->block, memory, reg == 6);
    else if (e->code == 0xda)
        emit_compare(in->block, IRExpr_Unop(Iop_32Sto64, IRExpr_Load(Iend_LE, Ity_I32, memory)),
                     reg == 3);
    else
        emit_compare(in->block, IRExpr_Unop(Iop_16Sto64, IRExpr_Load(Iend_LE, Ity_I16, memory)),
                     reg == 3);
    return e->operand_end;
}
